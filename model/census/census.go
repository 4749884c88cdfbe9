// Package census describes the shape of a graph: its components, dead ends, degrees and hubs.
package census

import (
	"math/bits"
	"slices"

	"github.com/walkbeam/walkbeam/model/graph"
)

// Census is the shape of a graph. A node's degree is the number of arcs that leave it.
type Census struct {
	Components       int64 `json:"components"` // With directions ignored.
	LargestComponent int64 `json:"largest_component"`
	Isolated         int64 `json:"isolated"`  // Nodes with no edge.
	DeadEnds         int64 `json:"dead_ends"` // Nodes that walks can enter but not leave.
	Loops            int64 `json:"loops"`

	Degrees []Bin `json:"degrees"` // Degree 0, 1, 2 to 3, 4 to 7 and so on, from the least that occurs.
}

// Bin counts the nodes whose degree is from Least to Most.
type Bin struct {
	Least int64 `json:"least"`
	Most  int64 `json:"most"`
	Nodes int64 `json:"nodes"`
}

// Take describes g.
func Take(g *graph.Graph) (c Census) {
	sets := newSets(g.Nodes())
	var bins [33]int64
	for v := range int32(g.Nodes()) {
		neighbors := g.From(v)
		bins[bits.Len(uint(len(neighbors)))]++
		lower, loop := slices.BinarySearch(neighbors, v)
		if loop {
			c.Loops++
		}
		if !g.Directed {
			neighbors = neighbors[:lower] // The other arcs are seen from their other ends.
		}
		sets.join(v, neighbors)
	}
	for v, entry := range sets {
		if entry < 0 {
			c.Components, c.LargestComponent = c.Components+1, max(c.LargestComponent, int64(-entry))
		}
		if entry == -1 && len(g.From(int32(v))) == 0 {
			c.Isolated++
		}
	}
	c.DeadEnds = bins[0] - c.Isolated
	for i, left := 0, int64(g.Nodes()); left > 0; i, left = i+1, left-bins[i] {
		if bins[i] > 0 || c.Degrees != nil {
			c.Degrees = append(c.Degrees, Bin{Least: 1 << i / 2, Most: 1<<i - 1, Nodes: bins[i]})
		}
	}
	return c
}

// Hubs returns up to n nodes of the highest degree, the highest first.
func Hubs(g *graph.Graph, n int) (hubs []int32) {
	for v := range int32(g.Nodes()) {
		at := len(hubs)
		for at > 0 && len(g.From(hubs[at-1])) < len(g.From(v)) {
			at--
		}
		if at < n && len(g.From(v)) > 0 {
			hubs = slices.Insert(hubs[:min(len(hubs), n-1)], at, v)
		}
	}
	return hubs
}

// sets is a disjoint-set forest. A root holds minus the size of its set, any other node its parent.
type sets []int32

func newSets(n int) sets { return slices.Repeat(sets{-1}, n) }

func (s sets) root(v int32) int32 {
	for s[v] >= 0 {
		if grandparent := s[s[v]]; grandparent >= 0 {
			s[v] = grandparent
		}
		v = s[v]
	}
	return v
}

func (s sets) join(v int32, others []int32) {
	v = s.root(v)
	for _, other := range others {
		if other = s.root(other); other != v {
			if s[other] < s[v] {
				v, other = other, v
			}
			s[v], s[other] = s[v]+s[other], v
		}
	}
}
