package ranking

import (
	"context"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/triples"
)

// These keep a block of distances in the second-level cache.
const (
	questionsAtOnce = 128
	entitiesAtOnce  = 256
)

// question asks which entity lies nearest to Head + sign·Relation. Its answer is Tail.
type question struct {
	triples.Triple
	sign  float32
	place int              // Among the ranks.
	known []triples.Triple // Its true answers, ascending, that the scan has yet to pass.
}

// ranker is one thread's scratch space.
type ranker struct {
	points, answers, distances matrix.Matrix
	panel                      matrix.Panel
}

// halves is by how many half places a candidate at distance d pushes back an answer at distance truth.
// Distances are not negative, so their bits order them, and no branch has to guess.
func halves(d, truth int32) int { return int(uint32(d-truth)>>31 + uint32(d-truth-1)>>31) }

// rank passes all entities by a few questions, and writes their ranks to result.
func (r *ranker) rank(ctx context.Context, m Model, questions []question, result *Result) {
	r.points, r.answers = r.points.Resize(len(questions), m.Entities.Dim), r.answers.Resize(len(questions), m.Entities.Dim)
	for i, q := range questions {
		kernel.Active.Blend(r.points.Padded(i), 1, m.Entities.Padded(int(q.Head)), q.sign, m.Relations.Padded(int(q.Relation)))
		copy(r.answers.Row(i), m.Entities.Row(int(q.Tail)))
	}
	r.panel.Load(r.points)

	// The answers' distances come from the same kernel as the others, so that ties are exact.
	var truths [questionsAtOnce]int32
	var all, known [questionsAtOnce]int
	r.distances = r.panel.Compare(m.Measure(), r.answers, r.distances)
	for i := range questions {
		truths[i] = r.bits(i)[i]
	}
	for from, entities := 0, m.Entities.Rows(); from < entities && ctx.Err() == nil; from += entitiesAtOnce {
		to := min(entities, from+entitiesAtOnce)
		r.distances = r.panel.Compare(m.Measure(), m.Entities.Slice(from, to), r.distances)
		for row := range to - from {
			for i, d := range r.bits(row)[:min(len(questions), questionsAtOnce)] {
				all[i] += halves(d, truths[i])
			}
		}
		for i := range questions {
			for q := &questions[i]; len(q.known) > 0 && int(q.known[0].Tail) < to; q.known = q.known[1:] {
				if other := q.known[0].Tail; other != q.Tail {
					known[i] += halves(r.bits(int(other) - from)[i], truths[i])
				}
			}
		}
	}
	for i, q := range questions { // The answer has tied with itself, which gave half of the first place.
		result.RawRanks[q.place], result.FilteredRanks[q.place] = float64(1+all[i])/2, float64(1+all[i]-known[i])/2
	}
	progress.Add(ctx, len(questions)/2)
}

func (r *ranker) bits(row int) []int32 { return memory.Cast[int32](r.distances.Row(row)) }
