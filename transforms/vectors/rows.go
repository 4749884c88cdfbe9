package vectors

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/transforms/stage"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/vectortable"
	"github.com/walkbeam/walkbeam/model/ids"
)

func init() {
	beam.RegisterFunction(listParts)
	beam.RegisterFunction(emitByInt)
	beam.RegisterFunction(emitByString)
}

// Open returns the PCollection<Part> of a finished table; see [output.FindTable]. Only their paths are set.
func Open(s beam.Scope, folder string) beam.PCollection {
	s = s.Scope("vectors.Open")
	return stage.Spread(s, beam.ParDo(s, listParts, beam.Create(s, folder)))
}

func listParts(ctx context.Context, folder string, emit func(Part)) error {
	var files []storage.Entry
	err := stage.Do(ctx, func(ctx context.Context) (err error) {
		table, err := output.FindTable(ctx, folder)
		if err == nil {
			files, err = storage.Match(ctx, []string{table.Path})
		}
		return err
	})
	for _, file := range files {
		emit(Part{Path: file.Path})
	}
	return err
}

// Rows turns a PCollection<Part> into a PCollection<KV<int64, []float32>> or, for [ids.String], a
// PCollection<KV<string, []float32>>, ready to join. With node types, ask for strings such as "user:7".
// It panics if keys is neither.
func Rows(s beam.Scope, parts beam.PCollection, keys ids.Type) beam.PCollection {
	s = s.Scope("vectors.Rows")
	switch keys {
	case ids.Int64:
		return beam.ParDo(s, emitByInt, parts)
	case ids.String:
		return beam.ParDo(s, emitByString, parts)
	}
	panic(fmt.Sprintf("vectors.Rows: keys must be int64 or string, not %q", keys))
}

func emitByInt(ctx context.Context, part Part, emit func(int64, []float32)) error {
	table, err := readPart(ctx, part, ids.Int64)
	for i := 0; err == nil && i < table.IDs.Len(); i++ {
		emit(table.IDs.Ints[i], slices.Clip(table.Matrix.Row(i)))
	}
	return err
}

func emitByString(ctx context.Context, part Part, emit func(string, []float32)) error {
	table, err := readPart(ctx, part, ids.String)
	for i := 0; err == nil && i < table.IDs.Len(); i++ {
		emit(table.IDs.Text(i), slices.Clip(table.Matrix.Row(i)))
	}
	return err
}

func readPart(ctx context.Context, part Part, keys ids.Type) (table vectortable.Table, err error) {
	err = stage.Do(ctx, func(ctx context.Context) (err error) {
		if table, err = vectortable.Read(ctx, part.Path); err == nil && keys == ids.Int64 && table.IDs.Type() != keys {
			return fault.BadData.Errorf("%s: the id %q is no int64", part.Path, table.IDs.Text(0))
		}
		return err
	})
	return table, err
}
