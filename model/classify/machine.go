package classify

import (
	"context"
	"slices"

	"github.com/walkbeam/walkbeam/model/matrix"
)

// costs are what a support vector machine may pay for a margin error. Three inner folds choose one.
var costs = []float64{0.1, 1, 10, 100, 1000}

// The cost is chosen on a sample of the rows, since the time of the highest costs grows with more than their square.
const innerFolds, mostInnerRows = 3, 2000

// Tolerances, where the margin is one. At a high cost the last digits take nearly all the time, and change
// few guesses.
const (
	roughly = 0.1 // For choosing the cost.
	closely = 0.01
)

// machine is a support vector machine for each pair of classes. They vote.
type machine struct {
	classes []int32
	duels   []duel
}

// duel separates two classes, by their positions in the machine's.
type duel struct {
	first, second int
	*dual
}

// fitMachine learns from the given rows of a kernel, at the cost that does best within them.
func fitMachine(ctx context.Context, gram matrix.Matrix, rows, classes []int32) *machine {
	accuracy := make([]float64, len(costs))
	for _, inner := range stratify(matrix.Sample(rows, mostInnerRows, 0), classes, innerFolds, nil) {
		m := newMachine(gram, inner.train, classes)
		for i := 0; i < len(costs) && len(m.duels) > 0; i++ {
			m.train(ctx, costs[i], roughly)
			accuracy[i] += shareRight(m.guess(gram, inner.test), inner.test, classes)
		}
	}
	m := newMachine(gram, rows, classes)
	m.train(ctx, costs[slices.Index(accuracy, slices.Max(accuracy))], closely)
	return m
}

func newMachine(gram matrix.Matrix, rows, classes []int32) *machine {
	m, groups := new(machine), byClass(rows, classes)
	for second, members := range groups {
		m.classes = append(m.classes, classes[members[0]])
		for first := range second {
			m.duels = append(m.duels, duel{first, second, newDual(gram, groups[first], members)})
		}
	}
	return m
}

func (m *machine) train(ctx context.Context, cost, tolerance float64) {
	for _, d := range m.duels {
		d.train(ctx, cost, tolerance)
	}
}

// guess classifies the given rows of a kernel against the examples. A guess's score is the logistic
// function of its class's narrowest margin: above a half if it wins every duel.
func (m *machine) guess(kernel matrix.Matrix, rows []int32) []Guess {
	guesses, votes := make([]Guess, len(rows)), make([]float32, len(m.classes))
	for i, row := range rows {
		clear(votes)
		narrowest := slices.Repeat([]float32{1e9}, len(m.classes))
		for _, d := range m.duels {
			margin := float32(d.margin(kernel.Row(int(row))))
			narrowest[d.first], narrowest[d.second] = min(narrowest[d.first], margin), min(narrowest[d.second], -margin)
			if margin > 0 {
				votes[d.first]++
			} else {
				votes[d.second]++
			}
		}
		winner := likeliest(votes, 1)[0]
		guesses[i] = Guess{m.classes[winner], chance(narrowest[winner])}
	}
	return guesses
}
