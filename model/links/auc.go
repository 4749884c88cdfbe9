package links

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/model/classify"
	"github.com/walkbeam/walkbeam/model/matrix"
)

// Operator turns the vectors of two nodes into the features of their pair.
type Operator struct {
	Name    string
	combine func(a, b float32) float32 // Nil sets the vectors side by side.
}

// Hadamard is the product of the vectors, value by value. It usually does best.
var Hadamard = Operator{"hadamard", func(a, b float32) float32 { return a * b }}

// Operators lists the operators.
var Operators = []Operator{
	{"concat", nil},
	Hadamard,
	{"sum", func(a, b float32) float32 { return a + b }},
	{"average", func(a, b float32) float32 { return (a + b) / 2 }},
	{"l1", func(a, b float32) float32 { return float32(math.Abs(float64(a - b))) }},
	{"l2", func(a, b float32) float32 { return (a - b) * (a - b) }},
}

// features returns a row for each pair.
func (o Operator) features(vectors matrix.Matrix, pairs []Pair) matrix.Matrix {
	dim := vectors.Dim
	if o.combine == nil {
		dim *= 2
	}
	features := matrix.New(len(pairs), dim)
	for i, p := range pairs {
		a, b, row := vectors.Row(int(p.Src)), vectors.Row(int(p.Dst)), features.Row(i)
		if o.combine == nil {
			copy(row[copy(row, a):], b)
			continue
		}
		for j := range row {
			row[j] = o.combine(a[j], b[j])
		}
	}
	return features
}

// AUC fits a logistic regression to the features of train, and returns its [Area] on test.
func (o Operator) AUC(ctx context.Context, vectors matrix.Matrix, train, test Examples) (float64, error) {
	features := o.features(vectors, slices.Concat(train.Positives, train.Negatives))
	model, err := classify.FitLogistic(ctx, features, 1, func(row, _ int) bool { return row < len(train.Positives) })
	if err != nil {
		return 0, err
	}
	const pairsAtOnce = 512
	pairs := slices.Concat(test.Positives, test.Negatives)
	scores := make([]float64, len(pairs))
	err = parallel.Ranges(ctx, len(pairs), pairsAtOnce, func(_, from, to int) {
		odds := model.Odds(o.features(vectors, pairs[from:to]), matrix.Matrix{})
		for i := range to - from {
			scores[from+i] = float64(odds.Row(i)[0])
		}
	})
	if err != nil {
		return 0, err
	}
	return Area(scores[:len(test.Positives)], scores[len(test.Positives):])
}

// PopularityAUC is the [Area] of scoring a pair by the product of its nodes' degrees.
func (t *Task) PopularityAUC(test Examples) (float64, error) {
	score := func(pairs []Pair) (scores []float64) {
		for _, p := range pairs {
			scores = append(scores, float64(t.degrees[p.Src])*float64(t.degrees[p.Dst]))
		}
		return scores
	}
	return Area(score(test.Positives), score(test.Negatives))
}

// Area returns the area under the ROC curve: the chance that a positive scores above a negative, a tie
// counting half. It sorts both.
func Area(positives, negatives []float64) (float64, error) {
	if slices.ContainsFunc(positives, math.IsNaN) || slices.ContainsFunc(negatives, math.IsNaN) {
		return 0, errors.New("a score is not a number")
	}
	slices.Sort(positives)
	slices.Sort(negatives)
	halves, below, notAbove := 0, 0, 0
	for _, score := range positives {
		for below < len(negatives) && negatives[below] < score {
			below++
		}
		for notAbove < len(negatives) && negatives[notAbove] <= score {
			notAbove++
		}
		halves += below + notAbove
	}
	return float64(halves) / 2 / float64(len(positives)) / float64(len(negatives)), nil
}
