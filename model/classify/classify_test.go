package classify

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext/prng"
	"gonum.org/v1/gonum/stat"

	"github.com/walkbeam/walkbeam/model/matrix"
)

// cloud returns Gaussian rows, each with the one label that class gives it.
func cloud(rows, dim, count int, class func(row []float32) int32) Labelled {
	rng, l := rand.New(rand.NewPCG(1, 2)), Labelled{Vectors: matrix.New(rows, dim), Rows: matrix.Every(rows), Count: count}
	for i := range rows {
		for j := range dim {
			l.Vectors.Row(i)[j] = float32(rng.NormFloat64())
		}
		l.Labels = append(l.Labels, []int32{class(l.Vectors.Row(i))})
	}
	return l
}

func largest(row []float32) int32 { return likeliest(row[:3], 1)[0] }

func exclusiveOr(row []float32) int32 { return int32(math.Float32bits(row[0]*row[1]) >> 31) }

func atRandom(row []float32) int32 { return int32(math.Float32bits(row[0]) >> 3 & 1) }

func Example_likeliest() {
	fmt.Println(likeliest([]float32{0.2, 0.9, 0.2, 0.5}, 3))
	// Output: [1 3 0]
}

func TestSplitsAreThoseOfNumPyAndScikitLearn(t *testing.T) {
	if got := permutation(0, 10); !slices.Equal(got, []int32{4, 6, 2, 7, 3, 5, 9, 0, 8, 1}) {
		t.Error(got)
	}
	if got := permutation(1<<40+3, 1000)[:5]; !slices.Equal(got, []int32{517, 234, 394, 267, 297}) {
		t.Error(got)
	}
	source := prng.NewMT19937()
	source.Seed(0)
	classes := []int32{2, 0, 0, 2, 1, 0, 1, 1, 0, 2, 0, 0, 2, 1}
	var got [][]int32
	for _, s := range stratify(matrix.Every(len(classes)), classes, 3, func(folds []int) { shuffle(folds, source.Uint32) }) {
		got = append(got, s.test)
	}
	if want := "[[1 5 6 9 12] [0 2 7 11 13] [3 4 8 10]]"; fmt.Sprint(got) != want {
		t.Errorf("%v, want %s", got, want)
	}
}

func TestLogisticSolvesItsObjective(t *testing.T) {
	l := cloud(300, 5, 3, largest)
	model, err := l.Fit(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	// At the optimum the weights, the bias among them, are the sum of the rows times their residuals.
	odds, basis := model.Odds(l.Vectors, matrix.Matrix{}), matrix.New(6, 5)
	for j := range 5 {
		basis.Row(j)[j] = 1
	}
	probes := model.Odds(basis, matrix.Matrix{})
	for label := range l.Count {
		sums := make([]float64, 6)
		for i := range l.Rows {
			residual := -float64(chance(odds.Row(i)[label]))
			if l.Labels[i][0] == int32(label) {
				residual++
			}
			for j, value := range append(slices.Clone(l.Vectors.Row(i)), 1) {
				sums[j] += residual * float64(value)
			}
		}
		for j, sum := range sums {
			weight := probes.Row(5)[label]
			if j < 5 {
				weight = probes.Row(j)[label] - weight
			}
			if math.Abs(sum-float64(weight)) > 0.05 {
				t.Errorf("label %d, weight %d is %g, and the residuals give %g", label, j, weight, sum)
			}
		}
	}
}

func TestLabelsThatNoneOrAllHaveAreCertain(t *testing.T) {
	x := cloud(4, 3, 1, largest).Vectors
	model, _ := FitLogistic(t.Context(), x, 2, func(_, label int) bool { return label == 1 })
	if got := model.Guess(x, true)[0]; !slices.Equal(got, []Guess{{1, 1}}) {
		t.Error(got)
	}
}

func TestF1ByHand(t *testing.T) {
	counts := make(tally, 4)
	counts.add([]int32{0, 1}, []int32{0, 2})
	counts.add([]int32{1}, []int32{1})
	if got := f1(counts); got.Micro != 2.0/3 || math.Abs(got.Macro-(1+2.0/3)/4) > 1e-12 {
		t.Error(got)
	}
}

func TestScoreSplit(t *testing.T) {
	score := func(l Labelled, threads int) (model, baseline F1) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		model, baseline, _ = l.ScoreSplit(t.Context(), 0.5, 0)
		return model, baseline
	}
	l := cloud(2000, 8, 3, largest)
	model, baseline := score(l, 1)
	if model.Micro < 0.95 || model.Macro < 0.95 || math.Abs(baseline.Micro-1.0/3) > 0.06 || math.Abs(baseline.Macro-1.0/6) > 0.03 {
		t.Error(model, baseline)
	}
	if again, _ := score(l, 5); again != model {
		t.Errorf("%v on five threads, %v on one", again, model)
	}
	if model, _ := score(cloud(2000, 300, 2, atRandom), 2); model.Micro > 0.56 {
		t.Errorf("random labels score %v", model)
	}
}

func TestNetworkGradient(t *testing.T) {
	l := cloud(20, 4, 3, largest)
	n := newNetwork(l.Vectors, 3)
	loss, rng := n.objective(n.standardize(l.Vectors), l.classes()), rand.New(rand.NewPCG(3, 4))
	weights := make([]float64, 5*hiddenUnits+3*(hiddenUnits+1))
	for i := range weights {
		weights[i] = rng.NormFloat64() / 3
	}
	exact, scratch := make([]float64, len(weights)), make([]float64, len(weights))
	loss(weights, exact)
	numeric := fd.Gradient(nil, func(w []float64) float64 { return loss(w, scratch) }, weights, &fd.Settings{Formula: fd.Central, Step: 1e-2})
	if worst := floats.Distance(exact, numeric, math.Inf(1)); worst > 5e-3 {
		t.Errorf("the gradient is off by %g", worst)
	}
}

func TestDualMeetsItsOptimalityConditions(t *testing.T) {
	l := cloud(300, 3, 2, func(row []float32) int32 { return exclusiveOr(row) | atRandom(row)&atRandom(row[1:]) })
	k, _ := newKernelMatrix(t.Context(), RBF, l.Vectors)
	groups := byClass(l.Rows, l.classes())
	d := newDual(k.gram, groups[0], groups[1])
	for _, cost := range costs {
		d.train(t.Context(), cost, 1e-3)
		balance := 0.0
		for _, v := range d.variables {
			alpha, margin := v.weight*v.sign(), d.margin(k.gram.Row(int(v.row)))*v.sign()
			if balance += v.weight; alpha < 0 || alpha > cost*(1+1e-9) || alpha > 0 && margin > 1.002 || alpha < cost*(1-1e-9) && margin < 0.998 {
				t.Fatalf("cost %g: alpha %g at margin %g", cost, alpha, margin)
			}
		}
		if math.Abs(balance) > 1e-6 {
			t.Errorf("cost %g: the weights add up to %g", cost, balance)
		}
	}
}

func TestCrossValidate(t *testing.T) {
	for _, c := range []struct {
		method      Method
		name        string
		l           Labelled
		least, most float64
	}{
		{RBF, "curved", cloud(300, 2, 2, exclusiveOr), 0.9, 1},
		{Network, "curved", cloud(300, 2, 2, exclusiveOr), 0.9, 1},
		{Linear, "curved", cloud(300, 2, 2, exclusiveOr), 0, 0.7},
		{Linear, "flat", cloud(300, 3, 3, largest), 0.92, 1},
		{RBF, "flat", cloud(300, 3, 3, largest), 0.9, 1},
		{RBF, "random", cloud(300, 40, 2, atRandom), 0, 0.62},
		{Network, "random", cloud(300, 40, 2, atRandom), 0, 0.62},
	} {
		accuracy, baseline, err := c.l.CrossValidate(t.Context(), c.method, 5, 0)
		if got := stat.Mean(accuracy, nil); err != nil || len(accuracy) != 5 || got < c.least || got > c.most ||
			stat.Mean(baseline, nil) > 0.6 {
			t.Errorf("%s on %s classes: %v beside %v, %v", c.method, c.name, accuracy, baseline, err)
		}
	}
}

func TestClassesOfNewRows(t *testing.T) {
	l := cloud(500, 3, 3, largest)
	for _, method := range []Method{RBF, Linear, Network} {
		guess, _ := l.Pick(l.Rows[:300]).FitClasses(t.Context(), method, 1)
		if right := shareRight(guess(l.Vectors.Slice(300, 500)), l.Rows[300:], l.classes()); right < 0.9 {
			t.Errorf("%s: %g", method, right)
		}
	}
}

func TestTinyAndEqualExamples(t *testing.T) {
	for rows := 2; rows < 7; rows++ {
		l := Labelled{Vectors: matrix.New(rows, 2), Rows: matrix.Every(rows), Count: 3}
		for i := range rows {
			l.Labels = append(l.Labels, []int32{int32(i % 3)})
		}
		for _, method := range []Method{RBF, Linear, Network} {
			if accuracy, _, err := l.CrossValidate(t.Context(), method, 10, 0); err != nil || len(accuracy) != rows || floats.HasNaN(accuracy) {
				t.Errorf("%s on %d: %v, %v", method, rows, accuracy, err)
			}
		}
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := cloud(50, 3, 3, largest).ScoreSplit(ctx, 0.5, 0); err == nil {
		t.Error("no error")
	}
}
