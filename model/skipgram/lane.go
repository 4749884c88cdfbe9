package skipgram

import (
	"math"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/model/internal/alias"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/internal/schedule"
)

const group = kernel.Group

// Draw chooses the lane's negatives and lists the vectors that it will use: those of its centres, then
// those of its contexts, then the negatives. The lane's work is a [Passage].
func (s *stepper) Draw(l *schedule.Lane) {
	p := l.Work.(*Passage)
	centres, contexts := p.Centres.Rows, p.Contexts.Rows
	negatives := s.ring + group + roundUp(len(centres))/group*s.fresh
	l.Vectors = memory.Resize(l.Vectors, len(centres)+len(contexts)+negatives)
	for i, row := range centres {
		l.Vectors[i] = kernel.Vector{Row: row, Scale: s.centreScales[row]}
	}
	firstContext, rest := s.Rows(), l.Vectors[len(centres):]
	for i, row := range contexts {
		rest[i] = kernel.Vector{Row: int32(firstContext) + row, Scale: s.contextScales[row]}
	}
	s.drawn = memory.Resize(s.drawn, negatives)
	alias.Draw(s.noise, &l.Random, s.drawn)
	s.contextScales.List(rest[len(contexts):], s.drawn, firstContext)
}

// stepper is one thread's scratch space for training lanes.
type stepper struct {
	*bucket
	drawn  []int64
	window kernel.Window
	ahead  [3 * group]int32

	weights [][group]float32
	// whole has, by reach, the weights of a step that has every context.
	whole [32][][group]float32
}

func (b *bucket) newStepper() schedule.Worker {
	targets := group*(2*b.Window+1) + b.ring + group
	return &stepper{bucket: b, weights: memory.Make[[group]float32](targets), window: kernel.Window{
		Rows:      b.rows.Values,
		Stride:    b.rows.Stride(),
		Targets:   memory.Make[kernel.Vector](targets),
		Gradients: memory.Make[[group]float32](targets),
	}}
}

// lossEvery is how many lanes there are for each step whose loss is measured.
const lossEvery = 8

func (s *stepper) Train(l *schedule.Lane, rate float32) {
	p := l.Work.(*Passage)
	w, count, places := &s.window, len(p.Centres.Rows), p.Contexts.Places
	w.Rate, w.Ahead = rate, s.ahead[:]
	centres, contexts, negatives := l.Vectors[:count], l.Vectors[count:][:len(places)], l.Vectors[count+len(places):]
	measured := -1
	if l.Number%lossEvery == 0 {
		measured = l.Random.Below(count)
	}
	for at, beside := 0, 0; at < count; at += group {
		// As in word2vec, the reach is drawn anew, so that near contexts count more often.
		reach, own := 1+l.Random.Below(s.Window), p.Centres.Places[at:min(count, at+group)]
		for beside < len(places) && places[beside] < own[0] {
			beside++
		}
		first, end, whole := reached(places, beside, own, reach)
		if first == end {
			continue
		}
		for i := range w.Centres {
			w.Centres[i] = centres[at+min(i, len(own)-1)]
		}
		// Negatives in step with the pairs that they stand for give the least variance for their cost.
		total := roundUp(end - first + (s.ring*reach+s.Window-1)/s.Window)
		w.Targets, w.Weights = w.Targets[:total], s.weightsFor(total, own, places[first:end], reach, whole)
		copy(w.Targets, contexts[first:end])
		copy(w.Targets[end-first:], negatives)
		negatives = negatives[s.fresh:]

		const lead = 2 * group // Rows are fetched two steps before their use.
		s.fetch(0, centres, at+lead)
		s.fetch(group, contexts, beside+lead+s.Window/s.Count)
		s.fetch(2*group, negatives, s.ring+s.fresh)
		kernel.Active.Step(w)
		if at <= measured && measured < at+group {
			l.Loss, l.Weight = w.Loss()
		}
	}
}

// reached returns the contexts from reach before the first centre to reach after the last, and whether
// they and the centres fill every place there. beside is the first context that is not before the centres.
func reached(contexts []int32, beside int, centres []int32, reach int) (first, end int, whole bool) {
	low, high := centres[0]-int32(reach), centres[len(centres)-1]+int32(reach)
	first, end = beside-reach, beside+group+reach
	if len(centres) == group && int(high-low) == end-first-1 && first >= 0 && end <= len(contexts) && contexts[first] == low && contexts[end-1] == high {
		return first, end, true
	}
	for first = beside; first > 0 && contexts[first-1] >= low; {
		first--
	}
	for end = beside; end < len(contexts) && contexts[end] <= high; {
		end++
	}
	return first, end, false
}

func (s *stepper) fetch(slot int, vectors []kernel.Vector, from int) {
	if from+group <= len(vectors) {
		to, v := s.ahead[slot:slot+group], vectors[from:from+group]
		to[0], to[1], to[2], to[3] = v[0].Row, v[1].Row, v[2].Row, v[3].Row
	}
}

func (s *stepper) weightsFor(total int, centres, contexts []int32, reach int, whole bool) [][group]float32 {
	weights := s.weights[:total]
	if whole && reach < len(s.whole) {
		if s.whole[reach] != nil {
			return s.whole[reach]
		}
		weights = memory.Make[[group]float32](total)
		s.whole[reach] = weights
	}
	weigh(weights, centres, contexts, int32(reach), float32(s.Negatives))
	return weights
}

// weigh fills the weights of the contexts at some places and, after them, of the negatives. Each centre's
// negatives together weigh noise times as much as its contexts, just as if every pair drew its own.
func weigh(weights [][group]float32, centres, contexts []int32, reach int32, noise float32) {
	const oneBits = 0x3f800000
	near := weights[:len(contexts)]
	clear(near)
	var against [group]float32
	each := -noise / float32(len(weights)-len(near))
	for i, centre := range centres {
		var pairs int32
		for j, context := range contexts {
			// All ones if the two are a pair. Between partitions a branch on that would be a coin toss.
			gap := context - centre
			pair := (gap | -gap) &^ ((reach - gap) | (reach + gap)) >> 31
			near[j][i%group], pairs = math.Float32frombits(uint32(pair)&oneBits), pairs-pair
		}
		against[i] = each * float32(pairs)
	}
	for j := len(near); j < len(weights); j++ {
		weights[j] = against
	}
}
