package edges

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/parquet-go/parquet-go"

	"github.com/walkbeam/walkbeam/internal/transforms/stage"
	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/source"
	"github.com/walkbeam/walkbeam/io/storage"
)

func init() {
	stage.RegisterDoFn(&spillFn{})
	stage.RegisterDoFn(&planFn{})
}

// Collect turns a PCollection of the caller's own structs, one for each edge, into a
// PCollection<Shard>. Their fields are read as a table's columns are: Src, Dst and Weight by
// default, or those that params.Options names. An empty PCollection gives an empty one.
// It panics if params are invalid or the elements are no structs.
func Collect(s beam.Scope, rows beam.PCollection, params Params) beam.PCollection {
	s = s.Scope("edges.Collect")
	if t := rows.Type().Type(); t.Kind() != reflect.Struct || t.NumField() < 2 {
		panic(fmt.Sprintf("edges.Collect: the elements must be structs with a field for each end, not %v", rows.Type()))
	}
	return ReadPaths(s, beam.ParDo(s, &spillFn{Dir: storage.Join(params.Dir, "rows")}, rows), params)
}

// ReadPaths turns a PCollection<string> of files, folders, globs and tables into a PCollection<Shard>.
// It panics if params are invalid, as [edgetable.Options.Inputs] is here.
func ReadPaths(s beam.Scope, paths beam.PCollection, params Params) beam.PCollection {
	s = s.Scope("edges.ReadPaths")
	if params.Options.Inputs != nil {
		panic("edges.ReadPaths: paths come in no order, so none can have options of its own; give edges.Read the splits of a plan")
	}
	return Read(s, beam.ParDo(s, &planFn{params.Options}, stage.Gather(s, paths)), params)
}

type planFn struct{ Options edgetable.Options }

func (fn *planFn) ProcessElement(ctx context.Context, _ string, next func(*string) bool, emit func(edgetable.Split)) error {
	var plan *edgetable.Plan
	err := stage.Do(ctx, func(ctx context.Context) error {
		inputs, err := source.Find(ctx, stage.All(next))
		if err == nil {
			plan, err = edgetable.NewPlan(ctx, inputs, fn.Options)
		}
		return err
	})
	for i := 0; err == nil && i < len(plan.Splits); i++ {
		emit(plan.Splits[i])
	}
	return err
}

// spillFn writes the rows of a bundle to Parquet files, and emits their paths. A retried bundle may
// hold other rows, so each file has a new name; those of a failed bundle are never emitted.
type spillFn struct {
	Dir string

	content bytes.Buffer
	writer  *parquet.GenericWriter[any]
	rows    int
	paths   []string
}

const spillRows = 1 << 20

func (fn *spillFn) StartBundle(_ func(string)) { *fn = spillFn{Dir: fn.Dir} }

func (fn *spillFn) ProcessElement(ctx context.Context, row beam.T, _ func(string)) error {
	if fn.writer == nil {
		fn.writer = parquet.NewGenericWriter[any](&fn.content, parquet.SchemaOf(row))
	}
	if _, err := fn.writer.Write([]any{row}); err != nil {
		return err
	}
	if fn.rows++; fn.rows < spillRows {
		return nil
	}
	return fn.flush(ctx)
}

func (fn *spillFn) FinishBundle(ctx context.Context, emit func(string)) error {
	err := fn.flush(ctx)
	for i := 0; err == nil && i < len(fn.paths); i++ {
		emit(fn.paths[i])
	}
	return err
}

func (fn *spillFn) flush(ctx context.Context) error {
	if fn.writer == nil {
		return nil
	}
	return stage.Do(ctx, func(ctx context.Context) error {
		if err := fn.writer.Close(); err != nil {
			return err
		}
		path := storage.Join(fn.Dir, rand.Text()+".parquet")
		fn.writer, fn.rows, fn.paths = nil, 0, append(fn.paths, path)
		_, err := storage.Write(ctx, path, func(w io.Writer) error {
			_, err := fn.content.WriteTo(w)
			return err
		})
		return err
	})
}
