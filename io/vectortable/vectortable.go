// Package vectortable reads and writes embedding tables: Parquet files with the columns id and
// embedding, and type too where nodes have types.
package vectortable

import (
	"context"
	"io"

	"github.com/parquet-go/parquet-go"

	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/matrix"
)

type row[ID int64 | string] struct {
	ID        ID        `parquet:"id,plain"`
	Embedding []float32 `parquet:"embedding,list"`
}

type typedRow[ID int64 | string] struct {
	ID        ID        `parquet:"id,plain"`
	Type      string    `parquet:"type,dict"`
	Embedding []float32 `parquet:"embedding,list"`
}

// Write stores one file with a row for each of nodes.
func Write(ctx context.Context, path string, nodes ids.Column, vectors matrix.Matrix) error {
	nodeTypes, plain := nodes.Split()
	_, err := storage.Write(ctx, path, func(w io.Writer) error {
		if plain.Type() == ids.String {
			return writeWithIDs(w, vectors, nodeTypes, plain.Text)
		}
		return writeWithIDs(w, vectors, nodeTypes, func(i int) int64 { return plain.Ints[i] })
	})
	return err
}

func writeWithIDs[ID int64 | string](w io.Writer, vectors matrix.Matrix, nodeTypes ids.Column, id func(int) ID) error {
	if nodeTypes.Len() == 0 {
		return writeRows(w, vectors.Rows(), func(i int) row[ID] { return row[ID]{id(i), vectors.Row(i)} })
	}
	return writeRows(w, vectors.Rows(), func(i int) typedRow[ID] { return typedRow[ID]{id(i), nodeTypes.Text(i), vectors.Row(i)} })
}

func writeRows[Row any](w io.Writer, count int, at func(int) Row) error {
	rows := make([]Row, count)
	for i := range rows {
		rows[i] = at(i)
	}
	return parquet.Write(w, rows, parquet.DataPageVersion(1), parquet.SkipPageBounds("embedding", "list", "element"))
}
