package edgegraph

import (
	"context"

	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/model/graph"
)

// tally tells rows from edges, since in a directed graph a mutual row is two edges.
type tally struct {
	graph.Tally
	used int64
}

// buildBothWays is [graph.Build] with the reverse of each row that its chunk marks as mutual.
func buildBothWays(
	ctx context.Context, nodes int, batches []graph.Edges, chunks []edgetable.Rows, params graph.Params,
) (*graph.Graph, tally, error) {
	g, written, err := graph.Build(ctx, nodes, batches, params)
	counts := tally{written, written.Edges}
	var back []graph.Edges
	for i := 0; i < len(batches) && params.Directed; i++ {
		if reversed := reverse(batches[i], chunks[i].Mutual); len(reversed.Src) > 0 {
			back = append(back, reversed)
		}
	}
	if err != nil || len(back) == 0 {
		return g, counts, err
	}
	g, all, err := graph.Build(ctx, nodes, append(back, batches...), params)
	counts.Edges = all.Edges
	return g, counts, err
}

func reverse(batch graph.Edges, mutual []bool) (reversed graph.Edges) {
	for row, both := range mutual {
		if both && batch.Src[row] != batch.Dst[row] {
			reversed.Src, reversed.Dst = append(reversed.Src, batch.Dst[row]), append(reversed.Dst, batch.Src[row])
			if batch.Weights != nil {
				reversed.Weights = append(reversed.Weights, batch.Weights[row])
			}
		}
	}
	return reversed
}
