package vectors

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/line"
	"github.com/walkbeam/walkbeam/transforms/adjacency"
	"github.com/walkbeam/walkbeam/transforms/stage"
)

func init() { stage.RegisterDoFn(&lineFn{}) }

// LINEParams configures [TrainLINE].
type LINEParams struct {
	LINE line.Params // Required; start from [line.Defaults].
	Dir  string      // Where the model goes. Every worker must reach it. Required.
}

// TrainLINE turns a PCollection<adjacency.Graph> of one element into a PCollection<Model> by LINE,
// on all cores of one worker. LINE refines each order itself, so [Refine] passes the model through.
// It panics if params are invalid.
func TrainLINE(s beam.Scope, graph beam.PCollection, params LINEParams) beam.PCollection {
	s = s.Scope("vectors.TrainLINE")
	stage.Check("vectors.TrainLINE", params.Dir, params.LINE.Validate())
	return beam.ParDo(s, &lineFn{params}, graph)
}

type lineFn struct{ Params LINEParams }

func (fn *lineFn) ProcessElement(ctx context.Context, g adjacency.Graph) (model Model, err error) {
	err = stage.Do(ctx, func() error {
		model, err = fn.train(ctx, g)
		return err
	})
	return model, err
}

func (fn *lineFn) train(ctx context.Context, built adjacency.Graph) (Model, error) {
	params := fn.Params.LINE
	if err := params.Suits(built.Directed); err != nil {
		return Model{}, fault.Usage.Wrap(err)
	}
	makeRoom(int(built.Nodes), params.Dim)
	g, release, err := stagefile.ReadGraph(ctx, built.Path)
	if err != nil {
		return Model{}, err
	}
	defer release()
	result, err := line.Train(ctx, g.Graph, params)
	if err != nil {
		return Model{}, err
	}
	model := Model{Epochs: result.Epochs, Samples: result.Samples, Loss: result.Loss, ZeroVectors: result.ZeroVectors, Refined: params.Refine}
	return model.store(ctx, storage.Join(fn.Params.Dir, "trained.arrow"), g.IDs, result.Vectors)
}
