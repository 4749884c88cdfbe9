package vectors

import (
	"bytes"
	"context"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/refine"
	"github.com/walkbeam/walkbeam/transforms/stage"
)

func init() { stage.RegisterDoFn(&refineFn{}) }

// RefineParams configures [Refine].
type RefineParams struct {
	Dir string // Where the refined model goes. Every worker must reach it. Required.
}

// Refine turns a PCollection<Model> of one element into one of its refined form; see package
// [refine]. A model with no graph passes through. It panics if params are invalid.
func Refine(s beam.Scope, model beam.PCollection, params RefineParams) beam.PCollection {
	s = s.Scope("vectors.Refine")
	stage.Check("vectors.Refine", params.Dir)
	return beam.ParDo(s, &refineFn{params}, model)
}

type refineFn struct{ Params RefineParams }

func (fn *refineFn) ProcessElement(ctx context.Context, model Model) (Model, error) {
	if model.Graph == "" {
		return model, nil
	}
	refined := model
	refined.Path, refined.Refined = storage.Join(fn.Params.Dir, "refined.arrow"), true
	return refined, stage.Do(ctx, func() error { return refineTo(ctx, refined.Path, model) })
}

func refineTo(ctx context.Context, path string, model Model) error {
	progress.Begin(ctx, "Refining", 0, "")
	makeRoom(model.Nodes, model.Dim)
	g, releaseGraph, err := stagefile.ReadGraph(ctx, model.Graph)
	if err != nil {
		return err
	}
	defer releaseGraph()
	vectors, release, err := stagefile.ReadVectors(ctx, model.Path)
	if err != nil {
		return err
	}
	defer release()
	if err := CheckGraph(g.IDs, vectors.IDs, model.Graph); err != nil {
		return err
	}
	if vectors.Matrix, err = refine.Refine(ctx, g.Graph, vectors.Matrix); err != nil {
		return err
	}
	return stagefile.WriteVectors(ctx, path, vectors)
}

// CheckGraph reports a graph, stored at path, whose nodes are not those of a corpus.
func CheckGraph(graph, corpus ids.Column, path string) error {
	if slices.Equal(graph.Ints, corpus.Ints) && slices.Equal(graph.Offsets, corpus.Offsets) && bytes.Equal(graph.Bytes, corpus.Bytes) {
		return nil
	}
	return fault.BadData.Errorf("%s has other nodes than the corpus (%d %s ids against %d %s ids); --refine=false trains without it",
		path, graph.Len(), graph.Type(), corpus.Len(), corpus.Type())
}
