package classify

import (
	"context"
	"math"
	"slices"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/model/matrix"
)

// MostTraining bounds the rows that a logistic regression learns from. More would gain little.
const MostTraining = 20_000

// Labelled is rows of a table and their labels, which are numbered from zero.
type Labelled struct {
	Vectors matrix.Matrix
	Rows    []int32   // A negative one stands for the zero vector.
	Labels  [][]int32 // For each of Rows, one or more, all different.
	Count   int       // Of labels.
}

// Pick returns the examples at the given positions.
func (l Labelled) Pick(positions []int32) Labelled {
	picked := Labelled{Vectors: l.Vectors, Count: l.Count}
	for _, i := range positions {
		picked.Rows, picked.Labels = append(picked.Rows, l.Rows[i]), append(picked.Labels, l.Labels[i])
	}
	return picked
}

// Sample returns at most the given number of examples.
func (l Labelled) Sample(most int, seed uint64) Labelled {
	if len(l.Rows) <= most {
		return l
	}
	return l.Pick(permutation(seed, len(l.Rows))[:most])
}

// Fit learns the labels by [FitLogistic].
func (l Labelled) Fit(ctx context.Context) (*Logistic, error) {
	return FitLogistic(ctx, l.Vectors.Take(l.Rows, matrix.Matrix{}), l.Count, func(row, label int) bool {
		return slices.Contains(l.Labels[row], int32(label))
	})
}

// F1 is the two usual means of F1 over labels.
type F1 struct{ Micro, Macro float64 }

// ScoreSplit runs one split of DeepWalk's protocol (Perozzi, Al-Rfou and Skiena, KDD 2014): learn from a
// share of the examples, and give each other one as many labels as it has. The baseline gives everyone
// the commonest labels. There must be at least two examples.
func (l Labelled) ScoreSplit(ctx context.Context, share float64, seed uint64) (model, baseline F1, err error) {
	order := permutation(seed, len(l.Rows))
	cut := min(max(int(math.Ceil(share*float64(len(order)))), 1), len(order)-1)
	train, test := l.Pick(order[:min(cut, MostTraining)]), l.Pick(order[cut:])
	fitted, err := train.Fit(ctx)
	if err != nil {
		return F1{}, F1{}, err
	}
	tallies := make([]tally, parallel.Workers())
	for i := range tallies {
		tallies[i] = make(tally, l.Count)
	}
	const rowsAtOnce = 256
	err = parallel.Ranges(ctx, len(test.Rows), rowsAtOnce, func(worker, from, to int) {
		odds := fitted.Odds(l.Vectors.Take(test.Rows[from:to], matrix.Matrix{}), matrix.Matrix{})
		for i, truth := range test.Labels[from:to] {
			tallies[worker].add(truth, likeliest(odds.Row(i), len(truth)))
		}
	})

	frequencies, trivial := make([]float32, l.Count), make(tally, l.Count)
	for _, label := range slices.Concat(train.Labels...) {
		frequencies[label]++
	}
	commonest := likeliest(frequencies, l.Count)
	for _, truth := range test.Labels {
		trivial.add(truth, commonest[:len(truth)])
	}
	return f1(tallies...), f1(trivial), err
}

// likeliest returns the positions of the k highest scores, the highest first and the earlier first in a tie.
func likeliest(scores []float32, k int) []int32 {
	best := make([]int32, 0, k+1)
	for i, score := range scores {
		at := len(best)
		for at > 0 && score > scores[best[at-1]] {
			at--
		}
		if at < k {
			best = slices.Insert(best, at, int32(i))
			best = best[:min(len(best), k)]
		}
	}
	return best
}

// tally counts, for each label, the right guesses, and the guesses plus the truths.
type tally []struct{ right, mentions int }

func (t tally) add(truth, guess []int32) {
	for i, label := range guess {
		t[label].mentions++
		t[truth[i]].mentions++
		if slices.Contains(truth, label) {
			t[label].right++
		}
	}
}

// f1 sums tallies. A label that is neither guessed nor true counts as zero in the macro mean.
func f1(tallies ...tally) (score F1) {
	var allRight, allMentions int
	for label := range tallies[0] {
		var right, mentions int
		for _, t := range tallies {
			right, mentions = right+t[label].right, mentions+t[label].mentions
		}
		score.Macro += 2 * float64(right) / float64(max(mentions, 1))
		allRight, allMentions = allRight+right, allMentions+mentions
	}
	return F1{2 * float64(allRight) / float64(allMentions), score.Macro / float64(len(tallies[0]))}
}
