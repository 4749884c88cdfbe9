// Package stagefile reads and writes the files, most of them Arrow, that pass from one stage to the next.
//
// Reading maps a file: the result is read-only, and valid until its release function is called.
package stagefile

import (
	"context"

	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/internal/arrowfile"
	"github.com/walkbeam/walkbeam/model/ids"
)

type column = arrowfile.Column

// WriteEdges stores checked rows. Their Nodes go to a file of their own, with [WriteNodes].
func WriteEdges(ctx context.Context, path string, rows edgetable.Rows) error {
	columns := []column{arrowfile.IDs("src", rows.Src), arrowfile.IDs("dst", rows.Dst)}
	if rows.Weights != nil {
		columns = append(columns, column{Name: "weight", Data: arrowfile.Numbers(rows.Weights)})
	}
	if rows.Keys.Len() > 0 {
		columns = append(columns, arrowfile.IDs("key", rows.Keys))
	}
	if rows.Mutual != nil {
		columns = append(columns, column{Name: "mutual", Data: arrowfile.Numbers(flags(rows.Mutual))})
	}
	return arrowfile.Write(ctx, path, nil, columns...)
}

// ReadEdges undoes [WriteEdges].
func ReadEdges(ctx context.Context, path string) (rows edgetable.Rows, release func(), err error) {
	release, err = arrowfile.Read(ctx, path, func(f arrowfile.File) {
		rows.Src, rows.Dst, rows.Keys = f.IDs("src"), f.IDs("dst"), f.IDs("key")
		rows.Weights = arrowfile.AsNumbers[float64](f.Column("weight"))
		for _, flag := range arrowfile.AsNumbers[int32](f.Column("mutual")) {
			rows.Mutual = append(rows.Mutual, flag != 0)
		}
	})
	return rows, release, err
}

// WriteNodes stores the nodes that a file declares.
func WriteNodes(ctx context.Context, path string, nodes ids.Column) error {
	return arrowfile.Write(ctx, path, nil, arrowfile.IDs("id", nodes))
}

// ReadNodes undoes [WriteNodes]. It also reads the ids of a graph or a vocabulary.
func ReadNodes(ctx context.Context, path string) (nodes ids.Column, release func(), err error) {
	release, err = arrowfile.Read(ctx, path, func(f arrowfile.File) { nodes = f.IDs("id") })
	return nodes, release, err
}

// Vocabulary is distinct ids and how often each occurs.
type Vocabulary struct {
	IDs    ids.Column
	Counts []int64
}

// WriteVocabulary stores v.
func WriteVocabulary(ctx context.Context, path string, v Vocabulary) error {
	return arrowfile.Write(ctx, path, nil,
		arrowfile.IDs("id", v.IDs), column{Name: "count", Data: arrowfile.Numbers(v.Counts)})
}

// ReadVocabulary undoes [WriteVocabulary].
func ReadVocabulary(ctx context.Context, path string) (v Vocabulary, release func(), err error) {
	release, err = arrowfile.Read(ctx, path, func(f arrowfile.File) {
		v = Vocabulary{f.IDs("id"), arrowfile.AsNumbers[int64](f.Column("count"))}
	})
	return v, release, err
}
