package transe

import (
	"context"
	"errors"
	"slices"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/model/internal/random"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/ranking"
	"github.com/walkbeam/walkbeam/model/training"
	"github.com/walkbeam/walkbeam/model/triples"
)

const (
	checks   = 10 // In equal steps over the training.
	patience = 3  // Checks in a row with no new best, after which training stops.

	// A check ranks a fixed sample of the triples where all would take more comparisons than this.
	mostComparisons = 1 << 29
	leastSample     = 500
)

// validator ranks the validation triples as training goes, and keeps the best vectors.
type validator struct {
	*bucket
	units  int64
	sample []triples.Triple
	known  ranking.Known

	standing
	best, now matrix.Matrix // The entities, then the relations.
}

// standing is what the checks so far have found.
type standing struct {
	Passed     int64 // Steps of the training that need no further check.
	Scores     []float64
	BestEpochs int
}

func (b *bucket) newValidator(ctx context.Context, units int64) (v *validator, err error) {
	m := b.method
	v = &validator{bucket: b, units: units, sample: slices.Clone(m.Valid), best: matrix.New(b.rows.Own, m.Dim), now: matrix.New(b.rows.Own, m.Dim)}
	slices.SortFunc(v.sample, triples.Compare) // So that the order of rows has no say.
	if size := max(leastSample, mostComparisons/(2*m.Entities)); size < len(v.sample) {
		all, order := v.sample, random.New(m.Seed, random.Validation, 0)
		v.sample = make([]triples.Triple, size)
		for i := range v.sample {
			v.sample[i] = all[order.Shuffled(i, len(all))]
		}
	}
	v.known, err = ranking.NewKnown(ctx, m.Triples, m.Valid)
	return v, err
}

// proceed makes a check if one is due, and reports whether training should go on.
func (v *validator) proceed(ctx context.Context, done int64) (bool, error) {
	if done*checks/v.units == v.Passed {
		return true, nil
	}
	v.Passed = done * checks / v.units
	clear(v.now.Values)
	for row := range v.rows.Own {
		side, node := training.Source, row
		if row >= v.Entities {
			side, node = training.Shared, row-v.Entities
		}
		v.Pack(side, node, v.rows.Padded(row), training.Node{Vector: v.now.Padded(row)})
	}
	now := ranking.Model{Entities: v.now.Slice(0, v.Entities), Relations: v.now.Slice(v.Entities, v.rows.Own), Norm: v.Norm}
	ranks, err := ranking.Rank(progress.Without(ctx), now, v.sample, v.known)
	if errors.Is(err, ranking.ErrNotFinite) {
		return false, training.ErrDiverged
	} else if err != nil {
		return false, err
	}
	epochs := int((done-1)/int64(len(v.triples)) + 1)
	progress.Notice(ctx, "epoch %d: filtered MRR %.4f on %d validation triples", epochs, ranks.Filtered.MRR, len(v.sample))

	v.Scores = append(v.Scores, ranks.Filtered.MRR)
	since := len(v.Scores) - 1 - slices.Index(v.Scores, slices.Max(v.Scores))
	if since == 0 {
		v.BestEpochs = epochs
		copy(v.best.Values, v.now.Values)
	}
	if since == patience {
		progress.Notice(ctx, "the MRR no longer improves; keeping the vectors of epoch %d", v.BestEpochs)
	}
	return since < patience, nil
}

// restore puts the best vectors back into the rows, and notes the checks in a report.
func (v *validator) restore(report *training.Report) {
	for row := range v.rows.Own {
		copy(v.vector(int32(row)), v.best.Padded(row))
	}
	report.Scores, report.Epochs = v.Scores, v.BestEpochs
}
