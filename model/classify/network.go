package classify

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/walkbeam/walkbeam/model/matrix"
)

const (
	hiddenUnits  = 32
	weightDecay  = 1 // Against the sum of the examples' losses, as for [FitLogistic].
	networkSteps = 150
)

// network is a perceptron with one hidden layer of tanh units and a softmax. Each layer's input ends in
// a one, whose weights are the biases.
type network struct {
	means, scales  []float32
	hidden, output matrix.Matrix // A row for each input.
}

func fitNetwork(ctx context.Context, x matrix.Matrix, classes []int32, count int, seed uint64) *network {
	n := newNetwork(x, count)
	rng := rand.New(rand.NewPCG(seed, 0))
	var weights []float64
	for _, layer := range []matrix.Matrix{n.hidden, n.output} {
		for range layer.Rows() * layer.Dim {
			weights = append(weights, rng.NormFloat64()/math.Sqrt(float64(layer.Rows())))
		}
	}
	minimize(ctx, weights, n.objective(n.standardize(x), classes), 1e-3, networkSteps)
	n.set(weights)
	return n
}

func newNetwork(x matrix.Matrix, count int) *network {
	n := &network{hidden: matrix.New(x.Dim+1, hiddenUnits), output: matrix.New(hiddenUnits+1, count)}
	n.means, n.scales = moments(x)
	// The typical deviation is added to each, lest a column that hardly varies become loud noise.
	typical := float32(matrix.Length(n.scales)/math.Sqrt(float64(x.Dim))) + 1e-12
	for j, deviation := range n.scales {
		n.scales[j] = 1 / (deviation + typical)
	}
	return n
}

func (n *network) standardize(x matrix.Matrix) matrix.Matrix {
	input := matrix.New(x.Rows(), x.Dim+1)
	for i := range x.Rows() {
		row := input.Row(i)
		for j, value := range x.Row(i) {
			row[j] = (value - n.means[j]) * n.scales[j]
		}
		row[x.Dim] = 1
	}
	return input
}

// flatten calls visit with each value of layers, and its place among all of them.
func flatten(visit func(at int, value *float32), layers ...matrix.Matrix) {
	at := 0
	for _, layer := range layers {
		for i := range layer.Rows() {
			for j, row := 0, layer.Row(i); j < len(row); j, at = j+1, at+1 {
				visit(at, &row[j])
			}
		}
	}
}

func (n *network) set(weights []float64) {
	flatten(func(at int, value *float32) { *value = float32(weights[at]) }, n.hidden, n.output)
}

// forward returns the hidden units and the chance of each class.
func (n *network) forward(input matrix.Matrix) (units, chances matrix.Matrix) {
	sums := matrix.Product(input, n.hidden, matrix.Matrix{})
	units = matrix.New(input.Rows(), hiddenUnits+1)
	for i := range input.Rows() {
		row := units.Row(i)
		for j, sum := range sums.Row(i) {
			row[j] = 2*chance(2*sum) - 1
		}
		row[hiddenUnits] = 1
	}
	chances = matrix.Product(units, n.output, sums)
	for i := range input.Rows() {
		row := chances.Row(i)
		top, total := slices.Max(row), float32(0)
		for j, odds := range row {
			row[j] = float32(math.Exp(float64(max(odds-top, -60))))
			total += row[j]
		}
		for j := range row {
			row[j] /= total
		}
	}
	return units, chances
}

func (n *network) objective(input matrix.Matrix, classes []int32) objective {
	return func(weights, gradient []float64) (loss float64) {
		n.set(weights)
		units, errors := n.forward(input)
		for i, class := range classes {
			loss -= math.Log(float64(errors.Row(i)[class]))
			errors.Row(i)[class]--
		}
		var back matrix.Panel
		back.Load(n.output.Slice(0, hiddenUnits))
		blame := back.Compare(matrix.Dot, errors, matrix.Matrix{})
		for i := range classes {
			row := blame.Row(i)
			for j, unit := range units.Row(i)[:hiddenUnits] {
				row[j] *= 1 - unit*unit
			}
		}
		flatten(func(at int, slope *float32) {
			gradient[at] = float64(*slope) + weightDecay*weights[at]
			loss += weightDecay * weights[at] * weights[at] / 2
		}, matrix.TransposedProduct(input, blame, matrix.Matrix{}), matrix.TransposedProduct(units, errors, matrix.Matrix{}))
		return loss
	}
}

func (n *network) guess(x matrix.Matrix) []Guess {
	_, chances := n.forward(n.standardize(x))
	guesses := make([]Guess, x.Rows())
	for i := range guesses {
		class := likeliest(chances.Row(i), 1)[0]
		guesses[i] = Guess{class, chances.Row(i)[class]}
	}
	return guesses
}
