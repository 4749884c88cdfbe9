package alias

import (
	"context"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/model/graph"
)

// New returns the table of weights, of which at least one must be positive.
func New(weights []float64) []Entry {
	table := memory.Make[Entry](len(weights))
	new(Builder).Fill(table, weights)
	return table
}

// OfArcs returns each node's table at the positions of its arcs, and the total weight of each node's
// arcs. A graph with no weights needs neither, and gets nil.
func OfArcs(ctx context.Context, g *graph.Graph) (tables []Entry, totals []Total, err error) {
	if !g.Weighted() {
		return nil, nil, nil
	}
	const nodesPerTask = 1 << 12
	tables, totals = memory.Make[Entry](len(g.Weights)), make([]Total, g.Nodes())
	builders := make([]Builder, parallel.Workers())
	return tables, totals, parallel.Ranges(ctx, g.Nodes(), nodesPerTask, func(worker, from, to int) {
		for v := from; v < to; v++ {
			if weights := g.WeightsFrom(int32(v)); len(weights) > 0 {
				totals[v] = builders[worker].Fill(tables[g.Offsets[v]:], weights)
			}
		}
	})
}
