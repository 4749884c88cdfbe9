package vectors

import (
	"context"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/transe"
	"github.com/walkbeam/walkbeam/model/triples"
	"github.com/walkbeam/walkbeam/transforms/knowledge"
	"github.com/walkbeam/walkbeam/transforms/stage"
)

func init() { stage.RegisterDoFn(&transEFn{}) }

// TransEParams configures [TrainTransE].
type TransEParams struct {
	TransE transe.Params // Required; start from [transe.Defaults].
	Valid  string        // The Dir of a [knowledge.Graph] of triples to stop by; see [transe.Facts]. Optional.
	Dir    string        // Where the models go. Every worker must reach it. Required.
}

// TrainTransE turns a PCollection<knowledge.Graph> of one element into two PCollection<Model>s of
// one element by TransE, on all cores of one worker. It panics if params are invalid.
func TrainTransE(s beam.Scope, graph beam.PCollection, params TransEParams) (entities, relations beam.PCollection) {
	s = s.Scope("vectors.TrainTransE")
	stage.Check("vectors.TrainTransE", params.Dir, params.TransE.Validate())
	return beam.ParDo2(s, &transEFn{params}, graph)
}

type transEFn struct{ Params TransEParams }

func (fn *transEFn) ProcessElement(ctx context.Context, g knowledge.Graph, emitEntities, emitRelations func(Model)) error {
	var entities, relations Model
	err := stage.Do(ctx, func() (err error) {
		entities, relations, err = fn.train(ctx, g)
		return err
	})
	if err == nil {
		emitEntities(entities)
		emitRelations(relations)
	}
	return err
}

func (fn *transEFn) train(ctx context.Context, built knowledge.Graph) (entities, relations Model, err error) {
	makeRoom(int(built.Nodes), fn.Params.TransE.Dim)
	g, release, err := stagefile.ReadTriples(ctx, built.Dir)
	if err != nil {
		return Model{}, Model{}, err
	}
	defer release()
	facts := transe.Facts{Entities: g.Entities.Len(), Relations: g.Relations.Len(), Triples: g.List}
	if fn.Params.Valid != "" {
		if facts.Valid, err = readValid(ctx, fn.Params.Valid, g); err != nil {
			return Model{}, Model{}, err
		}
	}
	result, err := transe.Train(ctx, facts, fn.Params.TransE)
	if err != nil {
		return Model{}, Model{}, err
	}
	model := Model{Epochs: result.Epochs, Loss: result.Loss, ValidMRR: result.ValidMRR, ZeroVectors: result.ZeroVectors}
	if entities, err = model.store(ctx, storage.Join(fn.Params.Dir, "trained.arrow"), g.Entities, result.Entities); err == nil {
		relations, err = model.store(ctx, storage.Join(fn.Params.Dir, "relations.arrow"), g.Relations, result.Relations)
	}
	return entities, relations, err
}

// readValid returns the triples stored in dir, in the numbers of the graph that is trained on.
func readValid(ctx context.Context, dir string, trained stagefile.Triples) ([]triples.Triple, error) {
	stored, release, err := stagefile.ReadTriples(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer release()
	entities, relations := ids.Locate(stored.Entities, trained.Entities), ids.Locate(stored.Relations, trained.Relations)
	valid, unseen := slices.Clone(stored.List), 0
	for i, t := range valid {
		if valid[i] = (triples.Triple{Head: entities[t.Head], Relation: relations[t.Relation], Tail: entities[t.Tail]}); !valid[i].Seen() {
			unseen++
		}
	}
	if unseen == len(valid) {
		t := stored.List[0]
		return nil, fault.BadData.Errorf("every validation triple, such as %q, %q, %q, has an entity or relation that the input lacks",
			stored.Entities.Text(int(t.Head)), stored.Relations.Text(int(t.Relation)), stored.Entities.Text(int(t.Tail)))
	} else if unseen > 0 {
		progress.Notice(ctx, "validation triples with an entity or relation that the input lacks, which count as misses: %d", unseen)
	}
	return valid, nil
}
