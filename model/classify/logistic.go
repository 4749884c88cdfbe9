// Package classify learns labels from vectors, and scores how well that goes: by logistic regression,
// by a support vector machine or by a small neural network.
package classify

import (
	"context"
	"math"
	"slices"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/matrix"
)

// Logistic is one logistic regression for each label, against the rest.
type Logistic struct {
	weights matrix.Panel
	biases  []float32
}

// FitLogistic learns count labels from the rows of x; has reports whether a row has a label. It
// minimises LIBLINEAR's default objective (Fan et al., JMLR 2008): the sum of the rows' losses, plus
// half the squared length of the weights and the bias.
func FitLogistic(ctx context.Context, x matrix.Matrix, count int, has func(row, label int) bool) (*Logistic, error) {
	columns := matrix.New(x.Dim, x.Rows())
	for i := range x.Rows() {
		for j, value := range x.Row(i) {
			columns.Values[j*columns.Stride()+i] = value
		}
	}
	every := matrix.Every(max(x.Rows(), x.Dim))
	weights, model := matrix.New(count, x.Dim), &Logistic{biases: make([]float32, count)}
	err := parallel.Each(ctx, count, func(_, label int) {
		r := regression{x: x, columns: columns, every: every, signs: slices.Repeat([]float64{-1}, x.Rows())}
		for row := range r.signs {
			if has(row, label) {
				r.signs[row], r.positives = 1, r.positives+1
			}
		}
		model.biases[label] = r.solve(ctx, weights.Row(label))
	})
	model.weights.Load(weights)
	return model, err
}

// Odds returns the log odds of each label for each row of x, in the memory of buffer, which may be empty.
func (m *Logistic) Odds(x, buffer matrix.Matrix) matrix.Matrix {
	odds := m.weights.Compare(matrix.Dot, x, buffer)
	for i := range odds.Rows() {
		row := odds.Row(i)
		for label, bias := range m.biases {
			row[label] += bias
		}
	}
	return odds
}

// Guess gives each row of x its likeliest label and, with several, every other that is more likely than not.
func (m *Logistic) Guess(x matrix.Matrix, several bool) [][]Guess {
	odds, guesses := m.Odds(x, matrix.Matrix{}), make([][]Guess, x.Rows())
	for i := range guesses {
		row, likely := odds.Row(i), 0
		for _, value := range row {
			if several && value > 0 {
				likely++
			}
		}
		for _, label := range likeliest(row, max(likely, 1)) {
			guesses[i] = append(guesses[i], Guess{label, chance(row[label])})
		}
	}
	return guesses
}

// chance turns log odds into a probability.
func chance(odds float32) float32 { return float32(1 / (1 + math.Exp(-float64(odds)))) }

// regression is the problem of one label.
type regression struct {
	x, columns matrix.Matrix // The second is the first transposed.
	every      []int32
	signs      []float64
	positives  int

	perRow, perColumn []float32 // Scratch.
}

func (r *regression) solve(ctx context.Context, weights []float32) (bias float32) {
	rarer := min(r.positives, len(r.signs)-r.positives)
	if rarer == 0 { // The label is certain.
		return float32(math.Inf(r.positives - 1))
	}
	const tolerance, steps = 1e-3, 300 // The first is for each row of the rarer side.
	r.perRow, r.perColumn = matrix.New(1, r.x.Rows()).Values, matrix.New(1, r.x.Dim).Values
	found := make([]float64, r.x.Dim+1)
	found[r.x.Dim] = math.Log(float64(r.positives) / float64(len(r.signs)-r.positives))
	minimize(ctx, found, r.loss, tolerance*math.Sqrt(float64(rarer)), steps)
	for i := range weights {
		weights[i] = float32(found[i])
	}
	return float32(found[r.x.Dim])
}

// loss is the objective at w, whose last value is the bias.
func (r *regression) loss(w, gradient []float64) (loss float64) {
	dim := r.x.Dim
	for i := range dim {
		r.perColumn[i] = float32(w[i])
	}
	kernel.Active.Combine(r.perRow, r.columns.Values, r.columns.Stride(), r.every[:dim], r.perColumn)

	// A row's loss is max(0, -margin) + log(1 + e^-|margin|). One logarithm serves many rows.
	product, total, bias := 1.0, 0.0, w[dim]
	for i, sign := range r.signs {
		margin := sign * (float64(r.perRow[i]) + bias)
		small := math.Exp(-math.Abs(margin))
		if product *= 1 + small; product > 1e300 {
			loss, product = loss+math.Log(product), 1
		}
		wrong := small / (1 + small)
		if margin < 0 {
			loss, wrong = loss-margin, 1-wrong
		}
		r.perRow[i], total = float32(-sign*wrong), total-sign*wrong
	}

	kernel.Active.Combine(r.perColumn, r.x.Values, r.x.Stride(), r.every[:len(r.signs)], r.perRow)
	for i, weight := range w {
		if gradient[i] = weight + total; i < dim {
			gradient[i] = weight + float64(r.perColumn[i])
		}
		loss += weight * weight / 2
	}
	return loss + math.Log(product)
}
