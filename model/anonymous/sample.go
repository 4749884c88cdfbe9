package anonymous

import (
	"math"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/model/collection"
	"github.com/walkbeam/walkbeam/model/internal/alias"
	"github.com/walkbeam/walkbeam/model/internal/flock"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/internal/random"
)

// FlockSize is the number of walks that a [Sampler] draws at once.
const FlockSize = flock.Size

// Sampler draws anonymous walks from one graph after another. It is not safe for concurrent use.
type Sampler struct {
	seed        uint64
	completions []flock.Completions
	flock       *flock.Flock
	graph       collection.View

	// A graph that is small enough is packed for the vector kernels. Its arcs are followed by one to
	// each node, and a walk starts with a step along those.
	packed  bool
	arcs    flock.Arcs
	places  []uint32
	outside flock.Row

	// In a larger graph, a node's alias table is filled when a walker first leaves it.
	tables  []alias.Entry
	filled  []bool
	builder alias.Builder
}

// NewSampler returns a sampler of walks with a length from 2 to [MaxLength].
func NewSampler(length int, seed uint64) *Sampler {
	return &Sampler{seed: seed, completions: completions(length), flock: new(flock.Flock)}
}

// Load makes g, which must have a node, the graph that is walked.
func (s *Sampler) Load(g collection.View) {
	// Each node may need a loop as well as an arc to start by.
	if s.graph, s.packed = g, g.Arcs()+2*int64(g.Nodes()) <= flock.MaxArcs; s.packed {
		s.pack()
	} else if g.Weighted() {
		s.tables, s.filled = make([]alias.Entry, g.Arcs()), make([]bool, g.Nodes())
	}
}

func (s *Sampler) pack() {
	g, count := s.graph, 0
	s.places, s.arcs.Next, s.arcs.Keep = s.places[:0], s.arcs.Next[:0], s.arcs.Keep[:0]
	for v := g.First; v < g.End; v++ {
		degree := max(len(g.From(v)), 1)
		s.places, count = append(s.places, flock.Place(count, degree)), count+degree
	}
	add := func(node, other int32, keep uint32) {
		if s.arcs.Next = append(s.arcs.Next, s.places[node-g.First]); g.Weighted() {
			s.arcs.Next, s.arcs.Keep = append(s.arcs.Next, s.places[other-g.First]), append(s.arcs.Keep, int32(keep/2))
		}
	}
	for v := g.First; v < g.End; v++ {
		neighbors := g.From(v)
		switch {
		case len(neighbors) == 0:
			add(v, v, math.MaxUint32)
		case g.Weighted():
			s.tables = memory.Resize(s.tables, len(neighbors))
			s.builder.Fill(s.tables, g.WeightsFrom(v))
			for k, entry := range s.tables {
				add(neighbors[k], neighbors[entry.Other], entry.Keep)
			}
		default:
			for _, next := range neighbors {
				add(next, next, math.MaxUint32)
			}
		}
	}
	for v := g.First; v < g.End; v++ {
		add(v, v, math.MaxUint32)
	}
	for walker := range s.outside {
		s.outside[walker] = flock.Place(count, g.Nodes())
	}
}

// Draw returns the patterns of a numbered flock of walks from uniform starts. They are valid until the next call.
func (s *Sampler) Draw(number int64) *[FlockSize]uint32 {
	stream, starts := random.New(s.seed, random.AnonymousWalk, uint64(number)), &s.flock.Places[0]
	if s.packed {
		flock.Active.Step(starts, &s.outside, s.arcs, stream.Uint64(), stream.Uint64())
	} else {
		for walker := range starts {
			starts[walker] = uint32(int(s.graph.First) + stream.Below(s.graph.Nodes()))
		}
	}
	return s.walk(stream)
}

// DrawFrom is [Sampler.Draw] for given starts, counted from the graph's first node. Each is used by an
// equal run of walkers, so their number must divide FlockSize.
func (s *Sampler) DrawFrom(number int64, starts []int) *[FlockSize]uint32 {
	run := FlockSize / len(starts)
	for i, start := range starts {
		place := uint32(int(s.graph.First) + start)
		if s.packed {
			place = s.places[start]
		}
		for walker := range run {
			s.flock.Places[0][i*run+walker] = place
		}
	}
	return s.walk(random.New(s.seed, random.AnonymousWalk, uint64(number)))
}

func (s *Sampler) walk(stream random.Stream) *[FlockSize]uint32 {
	places := &s.flock.Places
	for position := 1; position < len(s.completions); position++ {
		if s.packed {
			flock.Active.Step(&places[position], &places[position-1], s.arcs, stream.Uint64(), stream.Uint64())
		} else {
			s.stepUnpacked(&places[position], &places[position-1], &stream)
		}
	}
	flock.Active.Rank(s.flock, s.completions)
	return (*[FlockSize]uint32)(&s.flock.Patterns)
}

// stepUnpacked moves walkers whose places are node numbers. It draws every arc before it follows any,
// so that the cache misses overlap.
func (s *Sampler) stepUnpacked(to, from *flock.Row, stream *random.Stream) {
	g := s.graph
	var wanted [FlockSize]int64
	for walker, v := range from {
		wanted[walker] = int64(v)
	}
	kernel.Fetch(g.Offsets, wanted[:])
	for walker, v := range from {
		first, degree := g.Offsets[v], len(g.From(int32(v)))
		column, coin := alias.Column(stream.Uint64(), degree)
		if degree > 1 && g.Weighted() {
			column = s.tableOf(int32(v))[column].Pick(column, coin)
		}
		if wanted[walker] = first + int64(column); degree == 0 {
			wanted[walker] = -1
		}
	}
	kernel.Fetch(g.Neighbors, wanted[:])
	for walker, arc := range &wanted {
		if to[walker] = from[walker]; arc >= 0 {
			to[walker] = uint32(g.Neighbors[arc])
		}
	}
}

func (s *Sampler) tableOf(v int32) []alias.Entry {
	g := s.graph
	table := s.tables[g.Offsets[v]-g.Offsets[g.First]:]
	if !s.filled[v-g.First] {
		s.filled[v-g.First] = true
		s.builder.Fill(table, g.WeightsFrom(v))
	}
	return table
}
