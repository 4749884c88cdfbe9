package vectors

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/vectortable"
	"github.com/walkbeam/walkbeam/transforms/stage"
)

func init() {
	stage.RegisterRecord[Part]()
	stage.RegisterDoFn(&cutFn{})
	stage.RegisterDoFn(&writeFn{})
}

// Part is one file of an embedding table.
type Part struct {
	Path     string
	Model    Model
	From, To int // Its rows of the model.
}

// WriteParams configures [Write].
type WriteParams struct {
	Normalize bool   // Whether to scale each vector that is not zero to length one.
	Dir       string // Where the table goes. Every worker must reach it. Required.
}

// Write turns a PCollection<Model> of one element into a PCollection<Part>, with one Parquet file
// of ids and vectors for each. It panics if params are invalid.
func Write(s beam.Scope, model beam.PCollection, params WriteParams) beam.PCollection {
	s = s.Scope("vectors.Write")
	stage.Check("vectors.Write", params.Dir)
	parts := beam.Reshuffle(s, beam.ParDo(s, &cutFn{params.Dir}, model))
	return beam.ParDo(s, &writeFn{Normalize: params.Normalize}, parts)
}

type cutFn struct{ Dir string }

func (fn *cutFn) ProcessElement(ctx context.Context, model Model, emit func(Part)) {
	const leastParts, leastValues, mostValues = 8, 1 << 19, 1 << 23 // Parts of 2 to 32 MiB.
	progress.Begin(ctx, "Writing", int64(model.Nodes), "rows")
	size := max(min(model.Nodes/leastParts+1, mostValues/model.Dim), leastValues/model.Dim)
	for from := 0; from < model.Nodes; from += size {
		emit(Part{stage.PartName(fn.Dir, from/size, ".parquet"), model, from, min(model.Nodes, from+size)})
	}
}

type writeFn struct {
	Normalize bool
	pool      stage.Pool[Part]
}

func (fn *writeFn) ProcessElement(ctx context.Context, part Part, _ func(Part)) error {
	stage.Count(ctx, map[string]int64{"vectors_written": int64(part.To - part.From)})
	return fn.pool.Go(ctx, func(ctx context.Context) ([]Part, error) { return []Part{part}, fn.write(ctx, part) })
}

func (fn *writeFn) FinishBundle(emit func(Part)) error { return fn.pool.Finish(emit) }

func (fn *writeFn) write(ctx context.Context, part Part) error {
	all, release, err := stagefile.ReadVectors(ctx, part.Model.Path)
	if err != nil {
		return err
	}
	defer release()
	rows := all.Matrix.Slice(part.From, part.To)
	if fn.Normalize {
		rows = rows.Normalized()
	}
	defer progress.Add(ctx, rows.Rows())
	return vectortable.Write(ctx, part.Path, all.IDs.Slice(part.From, part.To), rows)
}
