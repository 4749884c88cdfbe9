// Package stagefile reads and writes the Arrow files that pass from one stage to the next.
//
// Reading maps a file: the result is read-only, and valid until its release function is called.
package stagefile

import (
	"context"
	"strconv"

	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/internal/arrowfile"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/matrix"
)

type column = arrowfile.Column

// WriteEdges stores checked rows.
func WriteEdges(ctx context.Context, path string, rows edgetable.Rows) error {
	columns := []column{{Name: "src", Data: arrowfile.IDs(rows.Src)}, {Name: "dst", Data: arrowfile.IDs(rows.Dst)}}
	if rows.Weights != nil {
		columns = append(columns, column{Name: "weight", Data: arrowfile.Numbers(rows.Weights)})
	}
	return arrowfile.Write(ctx, path, nil, columns...)
}

// ReadEdges undoes [WriteEdges].
func ReadEdges(ctx context.Context, path string) (rows edgetable.Rows, release func(), err error) {
	release, err = arrowfile.Read(ctx, path, func(f arrowfile.File) {
		rows.Src, rows.Dst = arrowfile.AsIDs(f.Column("src")), arrowfile.AsIDs(f.Column("dst"))
		rows.Weights = arrowfile.AsNumbers[float64](f.Column("weight"))
	})
	return rows, release, err
}

// Vocabulary is distinct ids and how often each occurs.
type Vocabulary struct {
	IDs    ids.Column
	Counts []int64
}

// WriteVocabulary stores v.
func WriteVocabulary(ctx context.Context, path string, v Vocabulary) error {
	return arrowfile.Write(ctx, path, nil,
		column{Name: "id", Data: arrowfile.IDs(v.IDs)}, column{Name: "count", Data: arrowfile.Numbers(v.Counts)})
}

// ReadVocabulary undoes [WriteVocabulary].
func ReadVocabulary(ctx context.Context, path string) (v Vocabulary, release func(), err error) {
	release, err = arrowfile.Read(ctx, path, func(f arrowfile.File) {
		v = Vocabulary{arrowfile.AsIDs(f.Column("id")), arrowfile.AsNumbers[int64](f.Column("count"))}
	})
	return v, release, err
}

// Vectors is ids and the vector of each.
type Vectors struct {
	IDs    ids.Column
	Matrix matrix.Matrix
}

// WriteVectors stores v.
func WriteVectors(ctx context.Context, path string, v Vectors) error {
	return arrowfile.Write(ctx, path, map[string]string{"dim": strconv.Itoa(v.Matrix.Dim)},
		column{Name: "vector", Data: arrowfile.Rows(v.Matrix.Stride(), v.Matrix.Values)},
		column{Name: "id", Data: arrowfile.IDs(v.IDs)})
}

// ReadVectors undoes [WriteVectors].
func ReadVectors(ctx context.Context, path string) (v Vectors, release func(), err error) {
	release, err = arrowfile.Read(ctx, path, func(f arrowfile.File) {
		v.IDs, v.Matrix.Values = arrowfile.AsIDs(f.Column("id")), arrowfile.AsElements[float32](f.Column("vector"))
		if v.Matrix.Dim, _ = strconv.Atoi(f.Note("dim")); v.Matrix.Dim < 1 || v.Matrix.Rows() != v.IDs.Len() {
			panic("its vectors do not match its ids")
		}
	})
	return v, release, err
}
