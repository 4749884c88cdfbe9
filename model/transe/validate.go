package transe

import (
	"context"
	"errors"
	"slices"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/model/internal/random"
	"github.com/walkbeam/walkbeam/model/ranking"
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
	*model
	units  int64
	sample []triples.Triple
	known  ranking.Known

	passed     int64 // Steps of the training that need no further check.
	scores     []float64
	best       ranking.Model
	bestEpochs int
	kept, next []float32 // The memory of best, and for the next check.
}

func (m *model) newValidator(ctx context.Context, units int64) (v *validator, err error) {
	v = &validator{model: m, units: units, sample: slices.Clone(m.Valid)}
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
	if done*checks/v.units == v.passed {
		return true, nil
	}
	v.passed, v.next = done*checks/v.units, memory.Resize(v.next, v.rows.Own*v.width)
	now := v.vectors(v.next)
	ranks, err := ranking.Rank(progress.Without(ctx), now, v.sample, v.known)
	if errors.Is(err, ranking.ErrNotFinite) {
		return false, ErrDiverged
	} else if err != nil {
		return false, err
	}
	epochs := int((done-1)/int64(len(v.Triples)) + 1)
	progress.Notice(ctx, "epoch %d: filtered MRR %.4f on %d validation triples", epochs, ranks.Filtered.MRR, len(v.sample))

	v.scores = append(v.scores, ranks.Filtered.MRR)
	since := len(v.scores) - 1 - slices.Index(v.scores, slices.Max(v.scores))
	if since == 0 {
		v.best, v.bestEpochs, v.kept, v.next = now, epochs, v.next, v.kept
	}
	if since == patience {
		progress.Notice(ctx, "the MRR no longer improves; keeping the vectors of epoch %d", v.bestEpochs)
	}
	return since < patience, nil
}
