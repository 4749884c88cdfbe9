// Package graph holds a graph as compressed sparse rows over nodes numbered from zero.
package graph

import (
	"context"
	"slices"
)

// Graph is an adjacency. An arc is one direction of an edge: an undirected edge has two arcs, or
// one if it is a loop.
type Graph struct {
	Offsets   []int64   // The arcs that leave node v are Offsets[v] up to Offsets[v+1].
	Neighbors []int32   // Where each arc leads, ascending within a node.
	Weights   []float64 // Each arc's weight, positive and finite. Nil if the graph has none.
	Directed  bool
}

// Nodes returns the number of nodes.
func (g *Graph) Nodes() int { return len(g.Offsets) - 1 }

// Weighted reports whether arcs have weights.
func (g *Graph) Weighted() bool { return g.Weights != nil }

// From returns the nodes that v's arcs lead to.
func (g *Graph) From(v int32) []int32 { return g.Neighbors[g.Offsets[v]:g.Offsets[v+1]] }

// WeightsFrom returns the weights of v's arcs. The graph must be weighted.
func (g *Graph) WeightsFrom(v int32) []float64 { return g.Weights[g.Offsets[v]:g.Offsets[v+1]] }

// Arc returns the position in Neighbors of the arc from src to dst, if there is one.
func (g *Graph) Arc(src, dst int32) (arc int64, ok bool) {
	i, ok := slices.BinarySearch(g.From(src), dst)
	return g.Offsets[src] + int64(i), ok
}

// Undirected returns g without its directions. A pair with arcs both ways keeps the larger weight.
func (g *Graph) Undirected(ctx context.Context) (*Graph, error) {
	if !g.Directed {
		return g, nil
	}
	const batchArcs = 1 << 18
	sources := make([]int32, 0, len(g.Neighbors))
	for v := range int32(g.Nodes()) {
		for range g.From(v) {
			sources = append(sources, v)
		}
	}
	var batches []Edges
	for from := 0; from < len(sources); from += batchArcs {
		to := min(len(sources), from+batchArcs)
		batch := Edges{Src: sources[from:to], Dst: g.Neighbors[from:to]}
		if g.Weighted() {
			batch.Weights = g.Weights[from:to]
		}
		batches = append(batches, batch)
	}
	undirected, _, err := Build(ctx, g.Nodes(), batches, Params{Repeats: Max})
	return undirected, err
}
