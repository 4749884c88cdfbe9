// Package ranking judges vectors of entities and relations by link prediction (Bordes et al., NIPS
// 2013, section 4.2). Each test triple asks two questions, for its tail and for its head, and the
// true answer is ranked among all entities by the distance |head + relation - tail|.
package ranking

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/triples"
)

// ErrNotFinite reports a vector with a NaN or an infinity, which has no rank.
var ErrNotFinite = errors.New("a vector has a value that is not a finite number")

// Model is vectors in which a relation is a translation.
type Model struct {
	Entities, Relations matrix.Matrix
	Norm                int // Of the distance: 1 or 2.
}

// Measure returns what orders vectors as the model's distance does.
func (m Model) Measure() matrix.Measure {
	if m.Norm == 1 {
		return matrix.L1
	}
	return matrix.SquaredL2
}

// Known is the true triples, which filtered ranks do not count as wrong answers.
type Known struct{ forward, backward []triples.Triple }

// NewKnown indexes lists of triples, which usually are those for training, validation and test.
func NewKnown(ctx context.Context, lists ...[]triples.Triple) (Known, error) {
	forward, err := triples.Distinct(ctx, lists...)
	if err != nil {
		return Known{}, err
	}
	backward := make([]triples.Triple, len(forward))
	for i, t := range forward {
		backward[i] = t.Reversed()
	}
	backward, err = triples.Distinct(ctx, backward)
	return Known{forward, backward}, err
}

// Scores sums up ranks.
type Scores struct {
	MRR      float64 `json:"mrr"`       // The mean of one over the rank.
	MeanRank float64 `json:"mean_rank"` // A miss counts as one more than there are entities.
	Hits1    float64 `json:"hits@1"`    // The share of ranks up to 1.
	Hits3    float64 `json:"hits@3"`
	Hits10   float64 `json:"hits@10"`
}

// Miss is the rank of a question about an entity or relation that the model has not seen.
var Miss = math.Inf(1)

// Summarize returns the scores of ranks among the given number of entities.
func Summarize(ranks []float64, entities int) Scores {
	mean := func(of func(rank float64) float64) (sum float64) {
		for _, rank := range ranks {
			sum += of(rank)
		}
		return sum / float64(max(len(ranks), 1))
	}
	hits := func(most float64) float64 {
		return mean(func(rank float64) float64 {
			if rank <= most {
				return 1
			}
			return 0
		})
	}
	return Scores{
		MRR:      mean(func(rank float64) float64 { return 1 / rank }),
		MeanRank: mean(func(rank float64) float64 { return min(rank, float64(entities+1)) }),
		Hits1:    hits(1), Hits3: hits(3), Hits10: hits(10),
	}
}

// Result is how well a model answers a set of triples.
type Result struct {
	Filtered, Raw Scores

	// The ranks of test triple i are at 2i for its tail and at 2i+1 for its head. They count from one,
	// and answers that tie share the mean of their best and worst rank.
	FilteredRanks, RawRanks []float64

	Misses int // Triples that are not [triples.Triple.Seen]. They stay in every denominator.
}

// Rank ranks the tail and the head of each test triple. The result is the same on any number of threads.
func Rank(ctx context.Context, model Model, test []triples.Triple, known Known) (Result, error) {
	if err := model.check(ctx, test); err != nil {
		return Result{}, err
	}
	result := Result{FilteredRanks: make([]float64, 2*len(test)), RawRanks: make([]float64, 2*len(test))}
	questions := make([]question, 0, 2*len(test))
	for i, t := range test {
		if t.Seen() {
			questions = append(questions,
				question{Triple: t, place: 2 * i, sign: 1, known: triples.About(known.forward, t.Head, t.Relation)},
				question{Triple: t.Reversed(), place: 2*i + 1, sign: -1, known: triples.About(known.backward, t.Tail, t.Relation)})
			continue
		}
		result.Misses++
		copy(result.FilteredRanks[2*i:], []float64{Miss, Miss})
		copy(result.RawRanks[2*i:], []float64{Miss, Miss})
	}
	rankers := make([]ranker, parallel.Workers())
	err := parallel.Ranges(ctx, len(questions), questionsAtOnce, func(worker, from, to int) {
		rankers[worker].rank(ctx, model, questions[from:to], &result)
	})
	if err != nil {
		return Result{}, err
	}
	entities := model.Entities.Rows()
	result.Filtered, result.Raw = Summarize(result.FilteredRanks, entities), Summarize(result.RawRanks, entities)
	return result, nil
}

func (m Model) check(ctx context.Context, test []triples.Triple) error {
	switch {
	case m.Norm != 1 && m.Norm != 2:
		return fmt.Errorf("norm must be 1 or 2, not %d", m.Norm)
	case m.Entities.Dim < 1 || m.Entities.Dim != m.Relations.Dim:
		return fmt.Errorf("entities have %d values and relations %d", m.Entities.Dim, m.Relations.Dim)
	case len(test) == 0:
		return errors.New("there are no triples to rank")
	}
	for _, t := range test {
		if int(max(t.Head, t.Tail)) >= m.Entities.Rows() || int(t.Relation) >= m.Relations.Rows() {
			return fmt.Errorf("triple %v is outside %d entities and %d relations", t, m.Entities.Rows(), m.Relations.Rows())
		}
	}
	const stripes = 64
	return parallel.For(ctx, stripes, func(_, i int) error {
		for _, table := range []matrix.Matrix{m.Entities, m.Relations} {
			if part := table.Slice(i*table.Rows()/stripes, (i+1)*table.Rows()/stripes); !(matrix.Length(part.Values) < math.Inf(1)) {
				return ErrNotFinite
			}
		}
		return nil
	})
}
