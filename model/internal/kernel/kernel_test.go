package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var strides = []int{16, 32, 48, 64, 80, 112, 128, 208, 512}

func eachSet(t *testing.T, test func(t *testing.T, set Set, rng *rand.Rand)) {
	for _, set := range Supported() {
		t.Run(set.Name, func(t *testing.T) { test(t, set, rand.New(rand.NewPCG(1, 2))) })
	}
}

func noise(rng *rand.Rand, n int, spread float64) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(rng.NormFloat64() * spread)
	}
	return values
}

// randomWindow repeats centres and targets, and leaves its first and last rows alone, as sentinels.
func randomWindow(rng *rand.Rand, stride, targets int) *Window {
	const rows = 16
	shift := rng.IntN(Align)
	w := &Window{
		Rows:      noise(rng, shift+rows*stride, 1.5*math.Pow(float64(stride), -0.25))[shift:],
		Stride:    stride,
		Ahead:     make([]int32, rng.IntN(2*targets)),
		Rate:      0.05,
		Gradients: make([][Group]float32, targets+1),
	}
	for i := range w.Centres {
		w.Centres[i] = Vector{1 + rng.Int32N(4), 0.5 + rng.Float32()}
	}
	for range targets {
		w.Targets = append(w.Targets, Vector{5 + rng.Int32N(rows-6), 0.5 + rng.Float32()})
		weights := [Group]float32(noise(rng, Group, 1))
		weights[rng.IntN(Group)] = 0
		w.Weights = append(w.Weights, weights)
	}
	return w
}

func (w *Window) clone() *Window {
	c := *w
	c.Rows, c.Gradients = slices.Clone(w.Rows), slices.Clone(w.Gradients)
	return &c
}

// exactLoss is the formula in Window's comment, in float64.
func exactLoss(w *Window, rows []float64) (loss float64) {
	for j, target := range w.Targets {
		for i, centre := range w.Centres {
			var dot float64
			for k := range w.Stride {
				dot += rows[int(centre.Row)*w.Stride+k] * rows[int(target.Row)*w.Stride+k]
			}
			weight := float64(w.Weights[j][i])
			margin := math.Copysign(1, weight) * dot * float64(centre.Scale) * float64(target.Scale)
			loss += math.Abs(weight) * math.Log1p(math.Exp(-margin))
		}
	}
	return loss
}

func widen(values []float32) []float64 {
	wide := make([]float64, len(values))
	for i, v := range values {
		wide[i] = float64(v)
	}
	return wide
}

func assertClose(t *testing.T, got, want []float32, tolerance float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance) {
			t.Fatalf("value %d of %d is %g, want %g", i, len(want), got[i], want[i])
		}
	}
}

func TestStepDescendsTheNumericalGradient(t *testing.T) {
	eachSet(t, func(t *testing.T, set Set, rng *rand.Rand) {
		w := randomWindow(rng, 48, 12)
		w.Rate = 2e-4 // A repeated target sees its earlier move: an error of order Rate².
		rows := widen(w.Rows)
		set.Step(w)

		const h = 1e-5
		got, want := make([]float32, len(rows)), make([]float32, len(rows))
		for i, before := range rows {
			rows[i] = before + h
			above := exactLoss(w, rows)
			rows[i] = before - h
			want[i] = float32((above - exactLoss(w, rows)) / (2 * h))
			rows[i] = before
			got[i] = float32(before-float64(w.Rows[i])) / w.Rate
		}
		if slices.Max(want) < 1 {
			t.Fatal("the gradient is too small for the tolerance to mean anything")
		}
		assertClose(t, got, want, 5e-3)
	})
}

func TestLossIsTheLossBeforeTheStep(t *testing.T) {
	eachSet(t, func(t *testing.T, set Set, rng *rand.Rand) {
		w := randomWindow(rng, 32, 8)
		want := exactLoss(w, widen(w.Rows))
		set.Step(w)
		if got, _ := w.Loss(); math.Abs(got-want) > 1e-3*want {
			t.Errorf("loss %g, want %g", got, want)
		}
	})
}

func TestStepMatchesItsGoTwin(t *testing.T) {
	eachSet(t, func(t *testing.T, set Set, rng *rand.Rand) {
		for _, stride := range strides {
			for targets := Group; targets <= 48; targets += Group {
				got := randomWindow(rng, stride, targets)
				want := got.clone()
				set.Step(got)
				stepGo(want)
				assertClose(t, got.Rows, want.Rows, 1e-5)
				for j := range want.Gradients {
					assertClose(t, got.Gradients[j][:], want.Gradients[j][:], 1e-5)
				}
			}
		}
	})
}

func TestStepSaturatesAtHugeScores(t *testing.T) {
	eachSet(t, func(t *testing.T, set Set, _ *rand.Rand) {
		w := &Window{
			Rows: slices.Repeat([]float32{1e6}, 2*Align), Stride: Align, Rate: 1,
			Centres:   [Group]Vector{{0, 1}, {0, 1}, {0, -1}, {0, -1}},
			Targets:   slices.Repeat([]Vector{{1, 1}}, Group),
			Weights:   slices.Repeat([][Group]float32{{1, -1, 1, -1}}, Group),
			Gradients: make([][Group]float32, Group),
		}
		set.Step(w)
		assertClose(t, w.Gradients[0][:], []float32{0, -1, -1, 0}, 1e-6)
	})
}

func TestCombineIsTheWeightedSum(t *testing.T) {
	eachSet(t, func(t *testing.T, set Set, rng *rand.Rand) {
		for _, width := range strides {
			for count := range 6 {
				stride := width + Align
				rows := noise(rng, 8*stride+1, 1)[1:]
				weights, picks := noise(rng, count, 1), make([]int32, count)
				want := slices.Clone(rows)
				clear(want[stride:][:width])
				for k := range picks {
					picks[k] = rng.Int32N(8)
					for i := range width {
						want[stride+i] += weights[k] * rows[int(picks[k])*stride+i]
					}
				}
				set.Combine(rows[stride:][:width], rows, stride, picks, weights)
				assertClose(t, rows, want, 1e-5)
			}
		}
	})
}
