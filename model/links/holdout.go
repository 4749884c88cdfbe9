// Package links judges vectors by link prediction (Grover and Leskovec, KDD 2016, section 4.7): can they
// tell edges that they never saw from pairs that are no edge?
package links

import (
	"math"
	"math/rand/v2"

	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/matrix"
)

// Pair is two nodes.
type Pair struct{ Src, Dst int32 }

// Linked reports whether g has an edge between the nodes, in either direction.
func Linked(g *graph.Graph, p Pair) bool {
	_, ok := g.Arc(p.Src, p.Dst)
	if !ok && g.Directed {
		_, ok = g.Arc(p.Dst, p.Src)
	}
	return ok
}

// Pairs lists each pair of different nodes that has an edge, once even if it has one each way.
func Pairs(g *graph.Graph) (pairs []Pair) {
	for src := range int32(g.Nodes()) {
		for _, dst := range g.From(src) {
			listed := dst <= src
			if g.Directed && dst < src {
				_, listed = g.Arc(dst, src)
			}
			if !listed {
				pairs = append(pairs, Pair{src, dst})
			}
		}
	}
	return pairs
}

// HoldOut removes a share of g's pairs, each in both directions, and returns what is left and what was
// removed. A random spanning forest always stays, so fewer may go than were asked for.
func HoldOut(g *graph.Graph, share float64, seed uint64) (kept *graph.Graph, held []Pair) {
	pairs, rng := Pairs(g), rand.New(rand.NewPCG(seed, 0))
	rng.Shuffle(len(pairs), func(i, j int) { pairs[i], pairs[j] = pairs[j], pairs[i] })
	parents := matrix.Every(g.Nodes())
	root := func(v int32) int32 {
		for ; parents[v] != v; v = parents[v] {
			parents[v] = parents[parents[v]]
		}
		return v
	}
	wanted, spare := max(int(math.Round(share*float64(len(pairs)))), 1), pairs[:0]
	for _, p := range pairs {
		if a, b := root(p.Src), root(p.Dst); a != b {
			parents[a] = b
		} else {
			spare = append(spare, p)
		}
	}
	held = matrix.Sample(spare, wanted, seed)
	return without(g, held), held
}

func without(g *graph.Graph, pairs []Pair) *graph.Graph {
	gone := make([]bool, len(g.Neighbors))
	for _, p := range pairs {
		for _, way := range []Pair{p, {p.Dst, p.Src}} {
			if arc, ok := g.Arc(way.Src, way.Dst); ok {
				gone[arc] = true
			}
		}
	}
	kept := &graph.Graph{Offsets: make([]int64, len(g.Offsets)), Directed: g.Directed}
	for v := range g.Nodes() {
		for arc := g.Offsets[v]; arc < g.Offsets[v+1]; arc++ {
			if gone[arc] {
				continue
			}
			if kept.Neighbors = append(kept.Neighbors, g.Neighbors[arc]); g.Weighted() {
				kept.Weights = append(kept.Weights, g.Weights[arc])
			}
		}
		kept.Offsets[v+1] = int64(len(kept.Neighbors))
	}
	return kept
}
