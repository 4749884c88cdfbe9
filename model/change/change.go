// Package change works out how an earlier model is brought up to date with a graph that has changed.
//
// Each node inherits its own vector, and a new one the mean of its neighbours'. Then a short training
// follows, in which a node learns as fast as its edges have changed. The others stay where they are, and so hold
// the new vectors in the old space.
package change

import (
	"cmp"
	"slices"

	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/matrix"
)

// Heir says that a node inherits a share of an earlier node's values.
type Heir struct {
	Earlier, Node int32
	Share         float32
}

// Change is how today's nodes differ from an earlier model's.
type Change struct {
	Rates []float32 // A factor for each node's learning rate. It is zero for a node with no edge.
	Heirs []Heir    // In the order of the earlier nodes.
	Summary
}

// Summary sums a change up.
type Summary struct {
	Kept, New, Gone int64   // Nodes.
	Amount          float64 // The mean share of a node's edges that changed.
	Borrowed        bool    // Whether new nodes start from their neighbours.
}

// Share returns the share of a whole training that the change is worth.
func (s Summary) Share() float64 {
	if !s.Borrowed { // From a random start a node needs all its turns.
		return 1
	}
	return min(leastShare+sharePerAmount*s.Amount, 1)
}

const (
	leastShare, sharePerAmount = 0.02, 2
	leastRate, ratePerAmount   = 1e-8, 2

	// A node whose edges have changed by more than this starts partly from its neighbours.
	mostKeptAmount = 0.5

	// Without sketches there is no telling how much a node has changed, and this much is assumed.
	unknownAmount = 0.05
)

// Nodes is the nodes of a model.
type Nodes struct {
	IDs      ids.Column
	Sketches matrix.Matrix // Empty if their edges are not known.
}

func (n Nodes) sketched() bool { return len(n.Sketches.Values) > 0 }

func (n Nodes) isolated(v int32) bool { return n.sketched() && matrix.IsZero(n.Sketches.Row(int(v))) }

// Between matches today's nodes with the earlier ones by id. g is today's graph, or nil if new nodes are to
// start afresh.
func Between(earlier, today Nodes, g *graph.Graph) Change {
	before := ids.Locate(today.IDs, earlier.IDs)
	c := Change{Rates: make([]float32, len(before))}
	borrowed := make([]float32, len(before)) // The share of each node's start that its neighbours give.
	for v, old := range before {
		amount := float32(1)
		switch {
		case old == ids.Absent:
			c.New++
		case earlier.isolated(old):
			before[v] = ids.Absent // It has nothing to pass on.
		case earlier.sketched() && today.sketched():
			amount = min(max(1-matrix.Cosine(earlier.Sketches.Row(int(old)), today.Sketches.Row(v)), 0), 1)
		default:
			amount = unknownAmount
		}
		if today.isolated(int32(v)) {
			continue
		}
		c.Rates[v], c.Amount = min(leastRate+ratePerAmount*amount, 1), c.Amount+float64(amount)/float64(len(before))
		if g != nil {
			borrowed[v] = max(amount-mostKeptAmount, 0) / (1 - mostKeptAmount)
		}
	}
	c.Kept = int64(len(before)) - c.New
	c.Gone = int64(earlier.IDs.Len()) - c.Kept
	if c.Borrowed = g != nil; c.Borrowed {
		c.borrow(g, before, borrowed)
	}
	for v, old := range before {
		if old != ids.Absent && c.Rates[v] > 0 && borrowed[v] < 1 {
			c.Heirs = append(c.Heirs, Heir{old, int32(v), 1 - borrowed[v]})
		}
	}
	slices.SortFunc(c.Heirs, func(a, b Heir) int {
		return cmp.Or(cmp.Compare(a.Earlier, b.Earlier), cmp.Compare(a.Node, b.Node), cmp.Compare(a.Share, b.Share))
	})
	return c
}

// borrow shares out what each node borrows among its earlier neighbours, by weight. A node with none borrows nothing.
func (c *Change) borrow(g *graph.Graph, before []int32, borrowed []float32) {
	totals, weight := make([]float32, len(before)), arcWeights(g)
	lend := func(from, to int32, arc int64) {
		if borrowed[to] > 0 && before[from] != ids.Absent {
			c.Heirs, totals[to] = append(c.Heirs, Heir{before[from], to, weight(arc)}), totals[to]+weight(arc)
		}
	}
	for v := range int32(g.Nodes()) {
		for arc := g.Offsets[v]; arc < g.Offsets[v+1] && (g.Directed || borrowed[v] > 0); arc++ {
			if lend(g.Neighbors[arc], v, arc); g.Directed {
				lend(v, g.Neighbors[arc], arc)
			}
		}
	}
	for i, heir := range c.Heirs {
		c.Heirs[i].Share = heir.Share / totals[heir.Node] * borrowed[heir.Node]
	}
	for v, total := range totals {
		if total == 0 {
			borrowed[v] = 0
		}
	}
}
