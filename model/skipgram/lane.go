package skipgram

import (
	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/model/internal/alias"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/internal/schedule"
)

const group = kernel.Group

// laneWalks is the work of a lane: a few walks. The lane's vectors are the centre of each of nodes,
// then the context of each, then the negatives.
type laneWalks struct {
	nodes  []int32
	pieces []piece
}

// Draw chooses the lane's negatives and lists the vectors that it will use.
func (s *stepper) Draw(l *schedule.Lane) {
	walks, negatives := l.Work.(*laneWalks), s.ring+group
	for _, each := range walks.pieces {
		negatives += roundUp(each.to-each.from) / group * fresh
	}
	count, contextRows := len(walks.nodes), int32(s.nodes)
	l.Vectors = memory.Resize(l.Vectors, 2*count+negatives)
	for i, node := range walks.nodes {
		scale := s.scales[node]
		l.Vectors[i] = kernel.Vector{Row: node, Scale: scale}
		l.Vectors[count+i] = kernel.Vector{Row: contextRows + node, Scale: scale}
	}
	s.drawn = memory.Resize(s.drawn, negatives)
	alias.Draw(s.noise, &l.Random, s.drawn)
	s.scales.List(l.Vectors[2*count:], s.drawn, s.nodes)
}

// stepper is one thread's scratch space for training lanes.
type stepper struct {
	*model
	drawn  []int64
	window kernel.Window
	ahead  [3 * group]int32

	weights [][group]float32
	// whole has, by reach, the weights of a step that no end of the walk cuts short.
	whole [32][][group]float32
}

func (m *model) newStepper() schedule.Worker {
	targets := 2*m.Window + m.ring + 2*group
	return &stepper{model: m, weights: memory.Make[[group]float32](targets), window: kernel.Window{
		Rows:      m.rows.Values,
		Stride:    m.rows.Stride(),
		Targets:   memory.Make[kernel.Vector](targets),
		Gradients: memory.Make[[group]float32](targets),
	}}
}

// lossEvery is how many lanes there are for each step whose loss is measured.
const lossEvery = 8

func (s *stepper) Train(l *schedule.Lane, rate float32) {
	walks := l.Work.(*laneWalks)
	w, count := &s.window, len(walks.nodes)
	w.Rate, w.Ahead = rate, s.ahead[:]
	centres, contexts, negatives := l.Vectors[:count], l.Vectors[count:2*count], l.Vectors[2*count:]
	measured := -1
	if l.Number%lossEvery == 0 {
		measured = l.Random.Below(count)
	}
	for _, p := range walks.pieces {
		for at := p.from; at < p.to; at += group {
			// As in word2vec, the reach is drawn anew, so that near contexts count more often.
			reach, size := 1+l.Random.Below(s.Window), min(group, p.to-at)
			first, end := max(p.first, at-reach), min(p.end, at+size+reach)
			for i := range w.Centres {
				w.Centres[i] = centres[at+min(i, size-1)]
			}
			near := end - first
			total := roundUp(near + s.ring - 1)
			w.Targets, w.Weights = w.Targets[:total], s.weightsFor(total, near, at-first, size, reach)
			copy(w.Targets, contexts[first:end])
			copy(w.Targets[near:], negatives)
			negatives = negatives[fresh:]

			const lead = 2 * group // Rows are fetched two steps before their use.
			s.fetch(0, centres, at+lead)
			s.fetch(group, contexts, at+lead+s.Window)
			s.fetch(2*group, negatives, s.ring+fresh)
			kernel.Active.Step(w)
			if at <= measured && measured < at+size {
				l.Loss, l.Weight = w.Loss()
			}
		}
	}
}

func (s *stepper) fetch(slot int, vectors []kernel.Vector, from int) {
	if from+group <= len(vectors) {
		to, v := s.ahead[slot:slot+group], vectors[from:from+group]
		to[0], to[1], to[2], to[3] = v[0].Row, v[1].Row, v[2].Row, v[3].Row
	}
}

func (s *stepper) weightsFor(total, near, at, size, reach int) [][group]float32 {
	weights := s.weights[:total]
	if near == group+2*reach && reach < len(s.whole) {
		if s.whole[reach] != nil {
			return s.whole[reach]
		}
		weights = memory.Make[[group]float32](total)
		s.whole[reach] = weights
	}
	weigh(weights, near, at, size, reach, float32(s.Negatives))
	return weights
}

// weigh fills the weights of near consecutive contexts and, after them, the negatives. The size
// centres are the contexts from position at on. Each centre's negatives together weigh noise times
// as much as its contexts, just as if every pair drew its own.
func weigh(weights [][group]float32, near, at, size, reach int, noise float32) {
	ones := [...][group]float32{{1}, {1, 1}, {1, 1, 1}, {1, 1, 1, 1}}[size-1]
	contexts := weights[:near]
	for j := range contexts {
		contexts[j] = ones
	}
	var against [group]float32
	each := -noise / float32(len(weights)-near)
	for i := range size {
		first, last := max(0, at+i-reach), min(near-1, at+i+reach)
		for j := range first {
			contexts[j][i] = 0
		}
		for j := last + 1; j < near; j++ {
			contexts[j][i] = 0
		}
		contexts[at+i][i] = 0
		against[i] = each * float32(last-first)
	}
	for j := near; j < len(weights); j++ {
		weights[j] = against
	}
}
