package collection

import (
	"context"
	"fmt"
	"slices"

	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/internal/alias"
)

// Induce returns the subgraphs of g that members name, each with all the edges between its nodes.
// They may overlap. nodes numbers the ids of g, and the members' ids must have its type.
func Induce(ctx context.Context, g *graph.Graph, nodes *ids.Index, members []Members) (*Set, error) {
	s, _, err := number(ctx, members)
	if err != nil {
		return nil, err
	}
	origins, err := s.Locate(nodes, "is not in the graph")
	if err != nil {
		return nil, err
	}
	s.Graph = &graph.Graph{Offsets: make([]int64, 1, len(origins)+1), Directed: g.Directed}
	if g.Weighted() {
		s.Weights = []float64{}
	}
	for i := 0; i < s.Len() && ctx.Err() == nil; i++ {
		first := s.Starts[i]
		inside := origins[first:s.Starts[i+1]] // Ascending, as both graphs number their nodes by id.
		for _, v := range inside {
			intersect(g.From(v), inside, func(arc, member int) {
				if s.Neighbors = append(s.Neighbors, int32(first)+int32(member)); g.Weighted() {
					s.Weights = append(s.Weights, g.WeightsFrom(v)[arc])
				}
			})
			s.Offsets = append(s.Offsets, int64(len(s.Neighbors)))
		}
	}
	return s, context.Cause(ctx)
}

// Locate returns the number that index gives each node's id. If it lacks one, the error says that the node is absent.
func (s *Set) Locate(index *ids.Index, absent string) ([]int32, error) {
	numbers := make([]int32, s.NodeIDs.Len())
	index.Find(s.NodeIDs, numbers)
	if node := slices.Index(numbers, ids.Absent); node >= 0 {
		return nil, RowError(fmt.Sprintf("node %q of %q %s", s.NodeIDs.Text(node), s.ownerOf(node), absent))
	}
	return numbers, nil
}

// intersect yields the positions of each value that two ascending lists share. It searches the longer
// one, so that a hub in a small subgraph costs little.
func intersect(a, b []int32, yield func(inA, inB int)) {
	if len(a) > len(b) {
		intersect(b, a, func(inB, inA int) { yield(inA, inB) })
		return
	}
	from := 0
	for i, value := range a {
		skipped, found := slices.BinarySearch(b[from:], value)
		if from += skipped; found {
			yield(i, from)
		}
	}
}

// WithVirtualNodes returns g with one more node for each group of its nodes, joined both ways to all of
// them (Li, Tarlow, Brockschmidt and Zemel, ICLR 2016). The new nodes come last, in the order of groups.
// A new edge weighs as much as the mean arc of the old node at its end, so the unit of weights does not matter.
func WithVirtualNodes(ctx context.Context, g *graph.Graph, groups [][]int32) (*graph.Graph, error) {
	if g.Nodes()+len(groups) > ids.MaxNodes {
		return nil, ids.ErrTooMany
	}
	old := graph.Edges{Src: make([]int32, 0, len(g.Neighbors)), Dst: g.Neighbors, Weights: g.Weights}
	var means []float64
	for v := range int32(g.Nodes()) {
		for range g.From(v) {
			old.Src = append(old.Src, v)
		}
		if g.Weighted() {
			means = append(means, mean(g.WeightsFrom(v)))
		}
	}
	var joined graph.Edges
	overall := mean(g.Weights)
	for i, group := range groups {
		virtual := int32(g.Nodes() + i)
		for _, v := range group {
			joined.Src, joined.Dst = append(joined.Src, v, virtual), append(joined.Dst, virtual, v)
			if weight := overall; g.Weighted() {
				if len(g.From(v)) > 0 {
					weight = means[v]
				}
				joined.Weights = append(joined.Weights, weight, weight)
			}
		}
	}
	// Both directions are listed already.
	result, _, err := graph.Build(ctx, g.Nodes()+len(groups), []graph.Edges{old, joined}, graph.Params{Directed: true})
	if err == nil {
		result.Directed = g.Directed
	}
	return result, err
}

// mean cannot overflow. It is one for no weights.
func mean(weights []float64) float64 {
	if len(weights) == 0 {
		return 1
	}
	largest := slices.Max(weights)
	return largest / (alias.Sum(weights).Share(largest) * float64(len(weights)))
}
