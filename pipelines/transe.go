package pipelines

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/transforms/needs"
	"github.com/walkbeam/walkbeam/io/edgegraph"
	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/source"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/model/transe"
	"github.com/walkbeam/walkbeam/transforms/knowledge"
	"github.com/walkbeam/walkbeam/transforms/vectors"
)

// transESteps trains TransE on the input's triples.
func (e Embedding) transESteps(options edgetable.Options) steps {
	var g, valid knowledge.Graph
	options.Shape = edgetable.Triples
	return steps{
		subject: "triples",
		invalid: options.Validate(),
		options: options,
		reading: []any{options},
		making:  []any{e.TransE, map[string]any{"valid": len(e.Valid) > 0}},
		read: func(ctx context.Context, r *run) (err error) {
			if len(e.Valid) > 0 { // First, as it is the smaller: a mistake in it ends the run sooner.
				files, err := source.Find(ctx, e.Valid, output.Owned(r.Output)...)
				if err != nil {
					return nothingRead("validation triples", err)
				}
				whole := options
				whole.Selection, whole.Inputs = source.Selection{}, nil // Those pick from the input only.
				if valid, _, err = r.buildKnowledge(ctx, files, whole, "valid", false); err != nil {
					return err
				}
			}
			if g, r.manifest.Inputs, err = r.buildKnowledge(ctx, r.files, options, "triples", true); err != nil {
				return err
			}
			if r.manifest.Facts, r.manifest.Digest, r.nodeIDs = g.Facts, g.Digest, stagefile.EntitiesIn(g.Dir); len(e.Valid) > 0 {
				r.manifest.Digest = fingerprint(g.Digest, valid.Digest)
			}
			return nil
		},
		need: func(r *run) need { return r.transENeed(g.Size, g.Relations, e) },
		make: func(ctx context.Context, r *run) error {
			size := tableBytes(g.Nodes+g.Relations, e.TransE.Dim)
			if err := r.reserveModel(size, size, 0, 0); err != nil {
				return err
			}
			r.manifest.Norm = e.TransE.Norm
			return r.learnTables(ctx, func(s beam.Scope, setup vectors.Setup) beam.PCollection {
				return vectors.TransE(s, beam.Create(s, g), vectors.TransEParams{TransE: e.TransE, Valid: valid.Dir}, setup)
			}, func(s beam.Scope, model beam.PCollection) beam.PCollection {
				return beam.Flatten(s, r.written(s, model, output.Embeddings, false), r.written(s, vectors.Relations(s, model), output.Relations, false))
			})
		},
	}
}

func (r *run) transENeed(g edgegraph.Size, relations int64, e Embedding) need {
	model := needs.Model{Size: g, Dim: e.TransE.Dim, Sides: 1, Shared: relations, Validated: len(e.Valid) > 0}
	n := r.nodeNeed(g, model, model.Dim, false)
	if model.Validated {
		n.whole = transe.ErrValidInPartitions
	}
	return n
}

// buildKnowledge reads triples, and stores their graph among the work files under name.
func (r *run) buildKnowledge(
	ctx context.Context, files []source.Input, options edgetable.Options, name string, trained bool,
) (knowledge.Graph, []edgetable.Input, error) {
	plan, err := planEdges(ctx, files, options)
	if err != nil {
		return knowledge.Graph{}, nil, err
	}
	g, err := executeOne[knowledge.Graph](ctx, r, name, trained, func(s beam.Scope) beam.PCollection {
		return knowledge.Build(s, r.readEdges(s, plan, options), r.building(r.folder.Work(name)))
	})
	if err != nil {
		return g, nil, err
	}
	return g, plan.Inputs, r.afterBuilding(ctx, g.Built)
}
