package awe

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/walkbeam/walkbeam/model/anonymous"
	"github.com/walkbeam/walkbeam/model/internal/collectiontest"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/skipgram"
	"github.com/walkbeam/walkbeam/model/training"
)

func small() Params {
	params := Params{Length: 5, Params: skipgram.Defaults()}
	params.Dim, params.Window = 20, 3
	return params
}

func twoKinds(count int) (shapes []collectiontest.Shape) {
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range count {
		shapes = append(shapes, collectiontest.Grown(rng, 30+rng.Int64N(10), i%2 == 0))
	}
	return shapes
}

func TestVectorsTellKindsOfGraphsApart(t *testing.T) {
	shapes := twoKinds(40)
	sample, _ := collectiontest.Build(t, shapes[:20]...)
	m, result, err := Train(t.Context(), sample, small())
	if err != nil || !(result.Loss[len(result.Loss)-1] < 0.8*math.Ln2) {
		t.Fatalf("the loss went %v: %v", result.Loss, err)
	}
	for pattern, count := range m.Counts {
		if (count == 0) != (matrix.Length(m.Patterns.Row(pattern)) == 0) {
			t.Errorf("%s was drawn %d times, and has the vector %v", anonymous.Name(5, pattern), count, m.Patterns.Row(pattern))
		}
	}

	_, views := collectiontest.Build(t, append(shapes, shapes[0])...) // Half of them are new to the model.
	embedder, layer := NewEmbedder(m, small()), slices.Clone(m.Layer.Values)
	vectors := make([][]float32, len(views))
	for i, g := range views {
		vectors[i] = make([]float32, small().Dim)
		if err := embedder.Embed(t.Context(), vectors[i], g); err != nil {
			t.Fatal(err)
		}
	}
	if got := collectiontest.Agreement(vectors[:40], 2); got < 0.95 {
		t.Errorf("%.2f of the graphs are nearest to one of their kind", got)
	}
	if !slices.Equal(vectors[0], vectors[40]) || !slices.Equal(layer, m.Layer.Values) {
		t.Error("a vector depends on the graphs that came before it")
	}
}

// With no negatives and a small rate, a flock moves every parameter along the gradient of the summed log-likelihood.
func TestStepsFollowTheGradient(t *testing.T) {
	rng, params := rand.New(rand.NewPCG(1, 2)), small()
	params.Length, params.Dim, params.Negatives, params.LearningRate = 3, 16, 0, 1e-4
	m, vector := Model{Counts: []int64{1, 1, 1, 1, 1}}, make([]float32, 16)
	m.initialise(params)
	tables := [][]float32{vector, m.Patterns.Values, m.Layer.Values}
	var patterns [anonymous.FlockSize]uint32
	for i := range patterns {
		patterns[i] = rng.Uint32N(5)
	}
	for _, table := range tables {
		for i := range table {
			table[i] = rng.Float32() - 0.5
		}
	}
	likelihood := func() (sum float64) {
		const run = 8
		for at, pattern := range patterns {
			var score float64
			for i, layer := 0, m.Layer.Row(int(pattern)); i < 16; i++ {
				score += float64(layer[16+i]) * float64(vector[i])
				for _, d := range []int{1, 2, 3, run - 1, run - 2, run - 3} {
					score += float64(layer[i]) * float64(m.Patterns.Row(int(patterns[at/run*run+(at+d)%run]))[i]) / 6
				}
			}
			sum -= math.Log1p(math.Exp(-score))
		}
		return sum
	}
	var before, want [][]float32
	for k, table := range tables {
		before, want = append(before, slices.Clone(table)), append(want, nil)
		for i, x := range table {
			table[i] = x + 1.0/128
			above := likelihood()
			table[i] = x - 1.0/128
			want[k], table[i] = append(want[k], float32((above-likelihood())*64*params.LearningRate)), x
		}
	}
	newStepper(m, params, true).learn(vector, &patterns, 0, 1)
	for k, table := range tables {
		for i := range table {
			table[i] -= before[k][i]
		}
		if off := collectiontest.Distance(table, want[k]) / matrix.Length(want[k]); !(off < 0.03) {
			t.Errorf("table %d moved %.3f of its gradient away from it", k, off)
		}
	}
}

func TestDivergenceIsAnError(t *testing.T) {
	sample, _ := collectiontest.Build(t, twoKinds(4)...)
	params := small()
	params.LearningRate = 1e6
	if _, _, err := Train(t.Context(), sample, params); !errors.Is(err, training.ErrDiverged) {
		t.Errorf("got %v", err)
	}
}
