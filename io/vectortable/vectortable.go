// Package vectortable reads and writes embedding tables: Parquet files with the columns id and embedding.
package vectortable

import (
	"context"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/matrix"
)

// Row is a row of a table.
type Row[ID int64 | string] struct {
	ID        ID        `parquet:"id,plain"`
	Embedding []float32 `parquet:"embedding,list"`
}

// Write stores one file with a row for each of nodes.
func Write(ctx context.Context, path string, nodes ids.Column, vectors matrix.Matrix) error {
	_, err := storage.Write(ctx, path, func(w io.Writer) error {
		if nodes.Type() == ids.String {
			return write(w, vectors, nodes.Text)
		}
		return write(w, vectors, func(i int) int64 { return nodes.Ints[i] })
	})
	return err
}

func write[ID int64 | string](w io.Writer, vectors matrix.Matrix, id func(int) ID) error {
	rows := make([]Row[ID], vectors.Rows())
	for i := range rows {
		rows[i] = Row[ID]{id(i), vectors.Row(i)}
	}
	return parquet.Write(w, rows, parquet.DataPageVersion(1), parquet.SkipPageBounds("embedding", "list", "element"))
}

// Read loads the table in a folder, whose ids must be of type ID.
func Read[ID int64 | string](ctx context.Context, folder string) ([]Row[ID], error) {
	files, err := storage.Match(ctx, []string{folder})
	if err != nil {
		return nil, err
	}
	parts := make([][]Row[ID], len(files))
	for i, file := range files {
		if parts[i], err = readFile[ID](ctx, file.Path); err != nil {
			return nil, fault.BadData.Errorf("%s: %w", file.Path, err)
		}
	}
	return slices.Concat(parts...), nil
}

func readFile[ID int64 | string](ctx context.Context, path string) ([]Row[ID], error) {
	f, err := storage.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return parquet.Read[Row[ID]](f, f.Size())
}
