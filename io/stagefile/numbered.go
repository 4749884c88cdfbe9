package stagefile

import (
	"context"
	"slices"

	"github.com/walkbeam/walkbeam/io/internal/arrowfile"
	"github.com/walkbeam/walkbeam/model/graph"
)

// Numbered is rows with numbers in place of ids. All columns but the first two may be nil.
type Numbered struct {
	Src, Dst, Keys []int32
	Weights        []float64
	Mutual         []int32 // One for a row that runs both ways in a directed graph too.
}

// Append adds rows. If they must be weighted and are not, each weighs one.
func (n *Numbered) Append(rows graph.Edges, keys []int32, weighted bool) {
	if weighted && rows.Weights == nil {
		rows.Weights = slices.Repeat([]float64{1}, len(rows.Src))
	}
	if n.Mutual != nil || rows.Mutual != nil {
		n.Mutual = append(n.Mutual, make([]int32, len(n.Src)+len(rows.Src)-len(n.Mutual))...)
		copy(n.Mutual[len(n.Src):], flags(rows.Mutual))
	}
	n.Src, n.Dst = append(n.Src, rows.Src...), append(n.Dst, rows.Dst...)
	n.Keys, n.Weights = append(n.Keys, keys...), append(n.Weights, rows.Weights...)
}

func flags(values []bool) []int32 {
	numbers := make([]int32, len(values))
	for i, value := range values {
		if value {
			numbers[i] = 1
		}
	}
	return numbers
}

// WriteNumbered stores n.
func WriteNumbered(ctx context.Context, path string, n Numbered) error {
	columns := []column{
		{Name: "src", Data: arrowfile.Numbers(n.Src)}, {Name: "dst", Data: arrowfile.Numbers(n.Dst)}, {Name: "key", Data: arrowfile.Numbers(n.Keys)},
		{Name: "weight", Data: arrowfile.Numbers(n.Weights)}, {Name: "mutual", Data: arrowfile.Numbers(n.Mutual)},
	}
	return arrowfile.Write(ctx, path, nil, slices.DeleteFunc(columns, func(c column) bool { return c.Data.Len() < len(n.Src) })...)
}

// ReadNumbered undoes [WriteNumbered].
func ReadNumbered(ctx context.Context, path string) (n Numbered, release func(), err error) {
	release, err = arrowfile.Read(ctx, path, func(f arrowfile.File) {
		ints := func(name string) []int32 { return arrowfile.AsNumbers[int32](f.Column(name)) }
		n = Numbered{ints("src"), ints("dst"), ints("key"), arrowfile.AsNumbers[float64](f.Column("weight")), ints("mutual")}
	})
	return n, release, err
}
