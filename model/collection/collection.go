// Package collection holds many graphs side by side, as one adjacency with no arc between them.
package collection

import (
	"math"

	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/internal/random"
)

// Set is graphs in ascending order of [Hash]. Within each, nodes are in ascending order of their ids.
// So neither order depends on the order of rows, or on which other graphs are in the set.
type Set struct {
	*graph.Graph
	IDs     ids.Column // Of the graphs.
	Starts  []int64    // The nodes of graph i are Starts[i] up to Starts[i+1].
	NodeIDs ids.Column
	Labels  []int64 // A hash of each node's labels, zero if it has none. Nil if no labels were given.
}

// Len returns the number of graphs.
func (s *Set) Len() int { return len(s.Starts) - 1 }

// At returns graph i.
func (s *Set) At(i int) View { return View{s.Graph, int32(s.Starts[i]), int32(s.Starts[i+1])} }

// View is one graph of a set: a range of nodes that no arc leaves.
type View struct {
	*graph.Graph
	First, End int32
}

// Whole returns all of g as one graph.
func Whole(g *graph.Graph) View { return View{g, 0, int32(g.Nodes())} }

// Nodes returns the number of nodes in the view.
func (v View) Nodes() int { return int(v.End - v.First) }

// Arcs returns the number of arcs in the view.
func (v View) Arcs() int64 { return v.Offsets[v.End] - v.Offsets[v.First] }

// Fingerprint is a sum over the graphs, so that those of sets add up however graphs are shared among them.
func (s *Set) Fingerprint() (sum uint64) {
	for i := range s.Len() {
		g, hash := s.At(i), s.IDs.Hash(i)
		for v := g.First; v < g.End; v++ {
			hash = random.Mix(hash) ^ s.NodeIDs.Hash(int(v))
			for k, next := range g.From(v) {
				if hash = random.Mix(hash) + uint64(next-g.First); g.Weighted() {
					hash = random.Mix(hash) + math.Float64bits(g.WeightsFrom(v)[k])
				}
			}
		}
		sum += random.Mix(hash)
	}
	return sum
}
