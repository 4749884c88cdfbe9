// Package walk draws random walks: DeepWalk's (Perozzi, Al-Rfou and Skiena, KDD 2014) and
// node2vec's (Grover and Leskovec, KDD 2016), both by their exact laws.
//
// Many walkers advance in turn, so that their cache misses overlap (Sun et al., "ThunderRW",
// VLDB 2021). Each draws from a stream of its own, so a walk depends only on the graph, the
// settings and its number.
package walk

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/internal/alias"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/internal/random"
)

// Limits of [Params].
const (
	MaxWalks  = 1_000_000
	MaxLength = 1_000_000
	MaxBias   = 1e9 // P and Q lie between its inverse and it.
)

// Params configures a [Walker]. Start from [Defaults].
type Params struct {
	Walks  int     `json:"walks"`  // How many start at each node.
	Length int     `json:"length"` // Nodes in a walk, the start included. A dead end stops it sooner.
	P      float64 `json:"p"`      // A step back to the previous node has its weight divided by P.
	Q      float64 `json:"q"`      // A step to a node that the previous one has no edge to, by Q.
	Seed   uint64  `json:"seed"`
}

// Defaults returns the settings of the node2vec paper, with no bias.
func Defaults() Params { return Params{Walks: 10, Length: 80, P: 1, Q: 1, Seed: 1} }

// Validate reports a setting that is out of range.
func (p Params) Validate() error {
	switch {
	case p.Walks < 1 || p.Walks > MaxWalks:
		return fmt.Errorf("walks must be from 1 to %d, not %d", MaxWalks, p.Walks)
	case p.Length < 1 || p.Length > MaxLength:
		return fmt.Errorf("length must be from 1 to %d, not %d", MaxLength, p.Length)
	case !(p.P >= 1/MaxBias && p.P <= MaxBias):
		return fmt.Errorf("p must be from %g to %g, not %g", 1/MaxBias, MaxBias, p.P)
	case !(p.Q >= 1/MaxBias && p.Q <= MaxBias):
		return fmt.Errorf("q must be from %g to %g, not %g", 1/MaxBias, MaxBias, p.Q)
	}
	return nil
}

// Shrunk returns the settings of a corpus of about the given share of the size: with fewer walks, and then
// with shorter ones, of no fewer than least nodes.
func (p Params) Shrunk(share float64, least int) Params {
	walks := share * float64(p.Walks)
	p.Walks = int(math.Ceil(walks))
	p.Length = min(p.Length, max(least, int(math.Ceil(walks*float64(p.Length)/float64(p.Walks)))))
	return p
}

// Walker draws the walks of one graph. It is safe for concurrent use.
type Walker struct {
	graph  *graph.Graph
	params Params
	tables []alias.Entry // For a weighted graph, each node's table at its arcs' positions.
	totals []alias.Total // And the total weight of each node's arcs.
	bias   *bias         // Nil at p = q = 1.
}

// nodesPerTask spreads per-node set-up over the cores.
const nodesPerTask = 1 << 12

// New prepares to walk g, in time and memory proportional to its edges.
func New(ctx context.Context, g *graph.Graph, params Params) (*Walker, error) {
	return NewWithin(ctx, g, params, math.MaxInt64)
}

// NewWithin is [New] with a bound on the bytes that only make biased walks faster, of which it can use one for
// each arc. The walks are the same.
func NewWithin(ctx context.Context, g *graph.Graph, params Params, spare int64) (*Walker, error) {
	if err := params.Validate(); err != nil {
		return nil, err
	}
	w := &Walker{graph: g, params: params}
	var err error
	if w.tables, w.totals, err = alias.OfArcs(ctx, g); err != nil {
		return nil, err
	}
	if params.P != 1 || params.Q != 1 {
		w.bias, err = newBias(ctx, g, params, spare)
	}
	return w, err
}

// Count returns the number of walks in the corpus.
func (w *Walker) Count() int64 { return int64(w.graph.Nodes()) * int64(w.params.Walks) }

// Walks yields the walks numbered from from up to to. A batch is valid until the next one.
//
// The corpus passes over all nodes again and again, each time in a new shuffled order: ids often
// follow communities, and training reads in order.
func (w *Walker) Walks(from, to int64) iter.Seq[*Batch] {
	return func(yield func(*Batch) bool) {
		const groupNodes = 1 << 20 // Bounds a group's memory when walks are very long.
		length, size := w.params.Length, int64(min(groupSize, groupNodes/w.params.Length))
		g := &group{Walker: w, paths: make([]int32, int(size)*length)}
		batch := &Batch{Nodes: g.paths}
		for first := from; first < to; first += size {
			count := int(min(size, to-first))
			g.start(first, count)
			if w.bias == nil {
				g.walkUnbiased(length)
			} else {
				g.walkBiased()
			}
			batch.Reset() // Closes the gaps that short walks leave, in place.
			for i := range count {
				batch.Append(g.paths[i*length : g.ends[i]])
			}
			if !yield(batch) {
				return
			}
		}
	}
}

// Collect draws the first count walks on all cores, and returns them in order.
func (w *Walker) Collect(ctx context.Context, count int) ([]Batch, error) {
	const batchNodes = 1 << 16
	size := 1 + batchNodes/w.params.Length
	all := make([]Batch, (count+size-1)/size)
	return all, parallel.Ranges(ctx, count, size, func(_, from, to int) {
		into := &all[from/size]
		for batch := range w.Walks(int64(from), int64(to)) {
			into.Nodes = slices.Grow(into.Nodes, len(batch.Nodes))
			for i := range batch.Len() {
				into.Append(batch.Walk(i))
			}
		}
	})
}

const groupSize = 256

// group is the walkers that advance together. Those still moving are packed at the front.
type group struct {
	*Walker
	paths  []int32        // Length places for each walk.
	ends   [groupSize]int // For each walk, where in paths it stopped.
	moving []mover
	movers [groupSize]mover
	wanted [groupSize]int64 // For each mover, the array element that it reads next.
}

type mover struct {
	random random.Stream
	arc    int64 // The arc drawn last.
	first  int64 // The first arc of the current node.
	degree int32
	node   int32
	next   int32 // Where in paths the next node goes.
	coin   uint32
}

func (g *group) start(first int64, count int) {
	nodes, seed := int64(g.graph.Nodes()), g.params.Seed
	g.moving = g.movers[:count]
	for i := range g.moving {
		number, at := first+int64(i), i*g.params.Length
		order := random.New(seed, random.StartOrder, uint64(number/nodes))
		node := int32(order.Shuffled(int(number%nodes), int(nodes)))
		g.paths[at], g.ends[i] = node, at+g.params.Length
		g.moving[i] = mover{random: random.New(seed, random.Walk, uint64(number)), node: node, next: int32(at + 1)}
	}
}

// walkUnbiased steps by edge weight alone until the walks have the given length.
func (g *group) walkUnbiased(length int) {
	neighbors, paths := g.graph.Neighbors, g.paths
	for range length - 1 {
		if g.locate() {
			g.dropStuck()
		}
		moving := g.moving
		g.drawArcs(moving)
		for i := range moving {
			m := &moving[i]
			m.node = neighbors[m.arc]
			paths[m.next], g.wanted[i%groupSize] = m.node, int64(m.node)
			m.next++
		}
		kernel.Fetch(g.graph.Offsets, g.wanted[:len(moving)])
	}
}

// locate finds each mover's arcs, and reports whether any mover has none.
func (g *group) locate() (stuck bool) {
	var signs int32
	moving, offsets := g.moving, g.graph.Offsets
	for i := range moving {
		m := &moving[i]
		bounds := offsets[m.node:][:2]
		m.first, m.degree = bounds[0], int32(bounds[1]-bounds[0])
		signs |= m.degree - 1
	}
	return signs < 0
}

// dropStuck ends the walks that are at a dead end.
func (g *group) dropStuck() {
	kept := g.moving[:0]
	for _, m := range g.moving {
		if m.degree > 0 {
			kept = append(kept, m)
		} else {
			g.stop(&m)
		}
	}
	g.moving = kept
}

func (g *group) stop(m *mover) { g.ends[int(m.next-1)/g.params.Length] = int(m.next) }

// drawArcs draws one of each mover's arcs by weight.
func (g *group) drawArcs(moving []mover) {
	wanted := g.wanted[:len(moving)]
	for i := range moving {
		m := &moving[i]
		column, coin := alias.Column(m.random.Uint64(), int(m.degree))
		m.arc, m.coin = m.first+int64(column), coin
		wanted[i] = m.arc
	}
	if tables := g.tables; tables != nil {
		kernel.Fetch(tables, wanted)
		for i := range moving {
			m := &moving[i]
			m.arc = m.first + int64(tables[m.arc].Pick(int(m.arc-m.first), m.coin))
			wanted[i] = m.arc
		}
	}
	kernel.Fetch(g.graph.Neighbors, wanted)
}
