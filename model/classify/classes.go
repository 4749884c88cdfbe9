package classify

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mathext/prng"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/model/matrix"
)

// Method is a way to give each row one class.
type Method string

// The methods.
const (
	RBF     Method = "rbf"     // A support vector machine with a Gaussian kernel.
	Linear  Method = "linear"  // The same with the inner product.
	Network Method = "network" // One hidden layer.
)

// MostExamples bounds what [CrossValidate] and [FitClasses] should be given: a kernel has their square.
const MostExamples = 10_000

// Guess is a class, and how sure the model is of it, from 0 to 1.
type Guess struct {
	Class int32
	Score float32
}

// Classifier guesses the class of each row. Calls may overlap each other.
type Classifier func(x matrix.Matrix) []Guess

// classes returns the first label of each example.
func (l Labelled) classes() []int32 {
	classes := make([]int32, len(l.Labels))
	for i, labels := range l.Labels {
		classes[i] = labels[0]
	}
	return classes
}

// FitClasses learns the first label of each example.
func (l Labelled) FitClasses(ctx context.Context, method Method, seed uint64) (Classifier, error) {
	x, classes := l.Vectors.Take(l.Rows, matrix.Matrix{}), l.classes()
	if method == Network {
		return fitNetwork(ctx, x, classes, l.Count, seed).guess, context.Cause(ctx)
	}
	k, err := newKernelMatrix(ctx, method, x)
	if err != nil {
		return nil, err
	}
	machine := fitMachine(ctx, k.gram, matrix.Every(x.Rows()), classes)
	return func(x matrix.Matrix) []Guess { return machine.guess(k.against(x), matrix.Every(x.Rows())) }, context.Cause(ctx)
}

// CrossValidate returns the accuracy on each of some stratified folds, of a model that is fitted and
// tuned on the other folds, and that of guessing their commonest class. There must be at least two examples.
func (l Labelled) CrossValidate(ctx context.Context, method Method, folds int, seed uint64) (accuracy, baseline []float64, err error) {
	x, classes := l.Vectors.Take(l.Rows, matrix.Matrix{}), l.classes()
	var k *kernelMatrix
	if method != Network {
		if k, err = newKernelMatrix(ctx, method, x); err != nil {
			return nil, nil, err
		}
	}
	source := prng.NewMT19937()
	source.Seed(seed)
	splits := stratify(matrix.Every(x.Rows()), classes, folds, func(folds []int) { shuffle(folds, source.Uint32) })
	accuracy, baseline = make([]float64, len(splits)), make([]float64, len(splits))
	return accuracy, baseline, parallel.Each(ctx, len(splits), func(_, i int) {
		train, test := splits[i].train, splits[i].test
		var guesses []Guess
		if method == Network {
			n := fitNetwork(ctx, x.Take(train, matrix.Matrix{}), l.Pick(train).classes(), l.Count, seed)
			guesses = n.guess(x.Take(test, matrix.Matrix{}))
		} else {
			guesses = fitMachine(ctx, k.gram, train, classes).guess(k.gram, test)
		}
		sizes := make([]float32, l.Count)
		for _, row := range train {
			sizes[classes[row]]++
		}
		trivial := slices.Repeat([]Guess{{Class: likeliest(sizes, 1)[0]}}, len(test))
		accuracy[i], baseline[i] = shareRight(guesses, test, classes), shareRight(trivial, test, classes)
		progress.Add(ctx, 1)
	})
}

func shareRight(guesses []Guess, rows, classes []int32) float64 {
	right := 0
	for i, row := range rows {
		if guesses[i].Class == classes[row] {
			right++
		}
	}
	return float64(right) / float64(len(rows))
}

type split struct{ train, test []int32 }

// stratify cuts rows into at most count folds that each have their share of every class. mix, unless it
// is nil, reorders the folds that the members of one class go to.
func stratify(rows, classes []int32, count int, mix func([]int)) []split {
	splits, foldOf, dealt := make([]split, min(count, len(rows))), make([]int, len(classes)), 0
	for _, members := range byClass(rows, classes) {
		folds := make([]int, len(members))
		for i := range folds {
			folds[i], dealt = dealt%len(splits), dealt+1
		}
		if slices.Sort(folds); mix != nil {
			mix(folds)
		}
		for i, row := range members {
			foldOf[row] = folds[i]
		}
	}
	for fold := range splits {
		for _, row := range rows {
			if s := &splits[fold]; foldOf[row] == fold {
				s.test = append(s.test, row)
			} else {
				s.train = append(s.train, row)
			}
		}
	}
	return splits
}

// byClass groups rows by class, in the order that the classes appear.
func byClass(rows, classes []int32) (groups [][]int32) {
	places := map[int32]int{}
	for _, row := range rows {
		at, seen := places[classes[row]]
		if !seen {
			at, places[classes[row]], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], row)
	}
	return groups
}
