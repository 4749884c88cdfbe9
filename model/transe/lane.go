package transe

import (
	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/internal/random"
	"github.com/walkbeam/walkbeam/model/internal/schedule"
	"github.com/walkbeam/walkbeam/model/matrix"
)

// worker is one thread's scratch space. A lane is one batch, whose vectors are its heads, its tails,
// its negatives and its relations.
type worker struct {
	*bucket
	picked []int64
	batch  batch
}

func (b *bucket) newWorker() schedule.Worker {
	return &worker{bucket: b, batch: batch{objective: b.objective}}
}

// answers is, for each end of a lane's triples, where it is among the negatives, or absent.
type answers struct{ places []int32 }

const absent = -1

func (w *worker) Draw(l *schedule.Lane) {
	count, all := l.Units, int64(len(w.triples))
	w.picked = memory.Resize(w.picked, count)
	for i := 0; i < count; { // Each epoch takes every triple once, in an order of its own.
		epoch, at := (w.first+l.First+int64(i))/all, (w.first+l.First+int64(i))%all
		for order := random.New(w.Seed, random.TripleOrder, uint64(epoch)); i < count && at < all; i, at = i+1, at+1 {
			w.picked[i] = int64(order.Shuffled(int(at), int(all)))
		}
	}
	kernel.Fetch(w.triples, w.picked)

	l.Vectors = memory.Resize(l.Vectors, 3*count+w.negatives)
	ends, negatives, relations := l.Vectors[:2*count], l.Vectors[2*count:][:w.negatives], l.Vectors[2*count+w.negatives:]
	strata := drawStrata(&l.Random, w.entities, negatives)
	for i, at := range w.picked {
		t := w.triples[at]
		ends[i].Row, ends[count+i].Row, relations[i].Row = t.Head, t.Tail, int32(w.entities)+t.Relation
	}
	for i, v := range l.Vectors { // Here a scale is a factor for the rate.
		if l.Vectors[i].Scale = 1; w.rates != nil {
			l.Vectors[i].Scale = w.rates[v.Row]
		}
	}
	if l.Work == nil {
		l.Work = new(answers)
	}
	a := l.Work.(*answers)
	a.places = memory.Resize(a.places, len(ends))
	for i, end := range ends {
		a.places[i] = strata.find(end.Row)
	}
}

// strata is a sample with one entity from each of equal runs of them. The runs start at a random
// entity and wrap around, so every entity is as likely as the next. None comes twice, and one is
// found with no search.
type strata struct {
	sample          []kernel.Vector
	entities, start int
}

func drawStrata(stream *random.Stream, entities int, sample []kernel.Vector) strata {
	s := strata{sample, entities, stream.Below(entities)}
	for j, from := 0, 0; j < len(sample); j++ {
		to := ((j+1)*entities + len(sample) - 1) / len(sample)
		sample[j].Row, from = int32((s.start+from+stream.Below(to-from))%entities), to
	}
	return s
}

func (s strata) find(entity int32) int32 {
	if j := (int(entity) + s.entities - s.start) % s.entities * len(s.sample) / s.entities; s.sample[j].Row == entity {
		return int32(j)
	}
	return absent
}

func (w *worker) Train(l *schedule.Lane, rate float32) {
	b, entities := &w.batch, len(l.Vectors)-l.Units
	b.vectors = b.vectors.Resize(len(l.Vectors), w.Dim)
	for i, v := range l.Vectors {
		if next := i + rowsAhead; next < len(l.Vectors) {
			kernel.ClaimRows(w.rows.Values, w.rows.Stride(), []int32{l.Vectors[next].Row})
		}
		if i < entities {
			normalise(w.vector(v.Row))
		}
		copy(b.vectors.Padded(i), w.vector(v.Row))
	}
	l.Loss, l.Weight = b.differentiate(l.Work.(*answers).places), float64(2*l.Units)
	w.descend(l.Vectors[:entities], b.gradients.Slice(0, entities), rate)
	w.descend(l.Vectors[entities:], b.gradients.Slice(entities, len(l.Vectors)), relationRate*rate)
}

const (
	rowsAhead = 4 // How far the loop that reads rows fetches ahead of itself.

	// A batch moves a common relation many times from one place, so relations take shorter steps.
	relationRate = 0.3

	// leastSquares keeps a row whose first gradient is next to nothing from taking a whole step.
	leastSquares = 1e-3
)

// descend takes an Adagrad step for each use of a row.
func (w *worker) descend(uses []kernel.Vector, gradients matrix.Matrix, rate float32) {
	for i, use := range uses {
		row, gradient := w.rows.Row(int(use.Row)), gradients.Padded(i)
		row[w.width] += kernel.Active.Blend(gradient, 1, gradient, 0, gradient)
		kernel.Active.Blend(row[:w.width], 1, row, -rate*use.Scale/root(row[w.width]+leastSquares), gradient)
	}
}
