package refine

import (
	"context"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/internal/alias"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/matrix"
)

// Steps returns enough steps that a mean is over a few dozen nodes. More would blur a dense graph.
func Steps(g *graph.Graph) int {
	switch arcs, nodes := len(g.Neighbors), g.Nodes(); {
	case arcs >= 16*nodes:
		return 1
	case arcs >= 6*nodes:
		return 2
	}
	return 3
}

// Propagate replaces each vector that is not zero by its neighbourhood's mean, steps times over. g must be
// undirected: who points at a node says as much about it as whom it points at. The vectors may be any
// of the columns.
func Propagate(ctx context.Context, g *graph.Graph, vectors matrix.Matrix, steps int) (matrix.Matrix, error) {
	zero := make([]bool, g.Nodes())
	for v := range zero {
		zero[v] = matrix.IsZero(vectors.Row(v))
	}
	means := matrix.New(g.Nodes(), vectors.Dim)
	if err := average(ctx, g, zero, vectors, means.Padded); err != nil || steps == 1 {
		return means, err
	}
	// Columns propagate independently, so the further steps need a copy of only a few at a time.
	block := matrix.New(g.Nodes(), kernel.Align)
	for column := 0; column < means.Stride(); column += kernel.Align {
		columns := func(v int) []float32 { return means.Padded(v)[column:][:kernel.Align] }
		for range steps - 1 {
			for v := range g.Nodes() {
				copy(block.Row(v), columns(v))
			}
			if err := average(ctx, g, zero, block, columns); err != nil {
				return means, err
			}
		}
	}
	return means, nil
}

// average takes a weighted mean over each node's arcs and the node itself, which counts as much as
// its average arc: so the unit of the weights does not matter.
func average(ctx context.Context, g *graph.Graph, skip []bool, rows matrix.Matrix, result func(v int) []float32) error {
	return parallel.Ranges(ctx, g.Nodes(), rowsPerTask, func(_, from, to int) {
		var picks []int32
		var shares []float32
		for v := int32(from); v < int32(to); v++ {
			if skip[v] {
				continue
			}
			picks, shares = append(append(picks[:0], g.From(v)...), v), shares[:0]
			for _, node := range picks {
				_ = skip[node] // The kernel checks no bounds.
				shares = append(shares, 1/float32(len(picks)))
			}
			if arcs := len(picks) - 1; g.Weighted() && arcs > 0 {
				total := alias.Sum(g.WeightsFrom(v))
				for k, weight := range g.WeightsFrom(v) {
					shares[k] *= float32(total.Share(weight) * float64(arcs))
				}
			}
			kernel.Active.Combine(result(int(v)), rows.Values, rows.Stride(), picks, shares)
		}
	})
}
