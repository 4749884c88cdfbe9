package transe

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/internal/random"
	"github.com/walkbeam/walkbeam/model/internal/schedule"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/ranking"
	"github.com/walkbeam/walkbeam/model/training"
	"github.com/walkbeam/walkbeam/model/triples"
)

func eachVariant(t *testing.T, test func(t *testing.T, params Params)) {
	for _, loss := range []Loss{Softmax, Margin} {
		for _, norm := range []int{1, 2} {
			params := Defaults()
			params.Dim, params.Loss, params.Norm = 20, loss, norm
			t.Run(string(loss)+string(rune('0'+norm)), func(t *testing.T) { test(t, params) })
		}
	}
}

// cube has an entity at each corner of a cube of seven dimensions, and a relation along each axis.
// A tenth of its edges are held out.
func cube(t *testing.T) (facts Facts, heldOut []triples.Triple) {
	t.Helper()
	const axes = 7
	rng := rand.New(rand.NewPCG(1, 2))
	facts = Facts{Entities: 1 << axes, Relations: axes}
	for head := range int32(facts.Entities) {
		for axis := range int32(axes) {
			if edge := (triples.Triple{Head: head, Relation: axis, Tail: head | 1<<axis}); edge.Tail != head && rng.IntN(10) == 0 {
				heldOut = append(heldOut, edge)
			} else if edge.Tail != head {
				facts.Triples = append(facts.Triples, edge)
			}
		}
	}
	return facts, heldOut
}

func trained(t *testing.T, facts Facts, params Params) Result {
	t.Helper()
	result, err := Train(t.Context(), facts, params)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func mrr(t *testing.T, model ranking.Model, facts Facts, test []triples.Triple) float64 {
	t.Helper()
	known, err := ranking.NewKnown(t.Context(), facts.Triples, test)
	if err != nil {
		t.Fatal(err)
	}
	ranks, err := ranking.Rank(t.Context(), model, test, known)
	if err != nil {
		t.Fatal(err)
	}
	return ranks.Filtered.MRR
}

// exactLoss is the formula in objective's comment, in float64, for vectors laid out as in a batch.
func exactLoss(o objective, vectors [][]float64, places []int32) (loss float64) {
	count := len(places) / 2
	negatives, relations := vectors[2*count:len(vectors)-count], vectors[len(vectors)-count:]
	distance := func(head, relation, tail []float64) float64 {
		var gaps, squares float64
		for k := range head {
			gap := head[k] + relation[k] - tail[k]
			gaps, squares = gaps+math.Abs(gap), squares+gap*gap
		}
		if o.measure == matrix.L1 {
			return gaps
		}
		return math.Sqrt(squares)
	}
	for end, place := range places {
		head, relation, tail := vectors[end%count], relations[end%count], vectors[count+end%count]
		var exps, hinges float64
		for j, negative := range negatives {
			wrong := distance(negative, relation, tail)
			if end >= count {
				wrong = distance(head, relation, negative)
			}
			if excess := distance(head, relation, tail) + float64(o.margin) - wrong; j != int(place) {
				exps, hinges = exps+math.Exp(float64(o.sharpness)*excess), hinges+max(0, excess)
			}
		}
		loss += map[Loss]float64{Softmax: math.Log1p(exps), Margin: hinges / float64(len(negatives))}[o.loss]
	}
	return loss
}

func TestGradientsMatchTheNumericalOnes(t *testing.T) {
	defer func(active kernel.Set) { kernel.Active = active }(kernel.Active)
	eachVariant(t, func(t *testing.T, params Params) {
		for _, kernel.Active = range kernel.Supported() {
			places := []int32{absent, 2, absent, 0, absent, 18}
			b, stream := batch{objective: newObjective(params), vectors: matrix.New(6+19+3, params.Dim)}, random.Stream(1)
			vectors := make([][]float64, b.vectors.Rows())
			for i := range vectors {
				stream.Fill(b.vectors.Row(i), 0.3)
				for _, value := range b.vectors.Row(i) {
					vectors[i] = append(vectors[i], float64(value))
				}
			}
			if got, want := b.differentiate(places), exactLoss(b.objective, vectors, places); math.Abs(got-want) > 1e-4*want {
				t.Fatalf("%s: loss %g, want %g", kernel.Active.Name, got, want)
			}
			factor := map[Loss]float64{Softmax: float64(b.sharpness), Margin: 1}[b.loss]
			for i, vector := range vectors {
				want := make([]float64, b.gradients.Stride()) // The padding must stay zero.
				for k, before := range vector {
					const h = 1e-7
					vector[k] = before + h
					above := exactLoss(b.objective, vectors, places)
					vector[k] = before - h
					want[k] = (above - exactLoss(b.objective, vectors, places)) / (2 * h) / factor
					vector[k] = before
				}
				if !slices.EqualFunc(b.gradients.Padded(i), want, func(x float32, y float64) bool { return math.Abs(float64(x)-y) < 1e-4 }) {
					t.Fatalf("%s: row %d has the gradient %v, want %v", kernel.Active.Name, i, b.gradients.Padded(i), want)
				}
			}
			if matrix.Length(b.gradients.Values) < 1 {
				t.Fatal("the gradient is too small for the tolerance to mean anything")
			}
		}
	})
}

func TestNegativesAreDistinctEquallyLikelyAndFound(t *testing.T) {
	const draws = 20_000
	for _, c := range []struct{ entities, size int }{{1, 1}, {7, 7}, {10, 7}, {23, 4}} {
		counts, stream, sample := make([]float64, c.entities), random.Stream(1), make([]kernel.Vector, c.size)
		for range draws {
			s := drawStrata(&stream, c.entities, sample)
			for entity := range int32(c.entities) {
				place := slices.Index(sample, kernel.Vector{Row: entity})
				if s.find(entity) != int32(place) {
					t.Fatalf("%d is found at %d in %v", entity, s.find(entity), sample)
				} else if place != absent {
					counts[entity]++
				}
			}
		}
		// By Hoeffding's inequality, correct code fails for at most one seed in 10^9.
		want, tolerance := float64(c.size)/float64(c.entities), math.Sqrt(math.Log(2*float64(c.entities)/1e-9)/(2*draws))
		if slices.Max(counts)/draws > want+tolerance || slices.Min(counts)/draws < want-tolerance {
			t.Errorf("%d of %d: counts %v", c.size, c.entities, counts)
		}
	}
}

func TestEachEpochTakesEveryTripleOnce(t *testing.T) {
	facts, _ := cube(t)
	m, err := NewMethod(facts, Defaults(), training.Options{})
	if err != nil {
		t.Fatal(err)
	}
	b := m.Shape().Round(0)[0]
	rows, _, _ := m.Shape().NewRows(b)
	w, count := m.(*method).newBucket(b, rows).newWorker().(*worker), len(facts.Triples)
	var taken []int64
	for len(taken) < 2*count {
		w.Draw(&schedule.Lane{First: int64(len(taken)), Units: 50})
		taken = append(taken, w.picked...)
	}
	first, second := taken[:count], taken[count:2*count]
	for _, epoch := range [][]int64{first, second} {
		if distinct := slices.Compact(slices.Sorted(slices.Values(epoch))); len(distinct) != count || slices.Equal(first, second) {
			t.Errorf("an epoch has %d of %d triples, or both have one order", len(distinct), count)
		}
	}
}

func TestHeldOutTranslationsAreFound(t *testing.T) {
	facts, heldOut := cube(t)
	eachVariant(t, func(t *testing.T, params Params) {
		result := trained(t, facts, params)
		if got := mrr(t, result.Model, facts, heldOut); got < 0.9 {
			t.Errorf("MRR %.3f", got)
		}
		for i := range facts.Entities {
			if length := matrix.Length(result.Entities.Padded(i)); math.Abs(length-1) > 1e-5 {
				t.Fatalf("entity %d has length %g", i, length)
			}
		}
	})
}

func TestAnEntityInNoTripleGetsTheZeroVector(t *testing.T) {
	result := trained(t, Facts{Entities: 3, Relations: 1, Triples: []triples.Triple{{Tail: 2}}}, Defaults())
	if matrix.Length(result.Entities.Row(1)) != 0 || matrix.Length(result.Entities.Row(2)) == 0 || result.ZeroVectors != 1 {
		t.Errorf("%d zero vectors, and the isolated entity has %v", result.ZeroVectors, result.Entities.Row(1))
	}
}

func TestValidationStopsAndKeepsTheBestVectors(t *testing.T) {
	facts, heldOut := cube(t)
	params := Defaults()
	params.Dim, params.Epochs = 20, 100
	for _, edge := range heldOut { // Training ranks the reverse of an edge no better as it goes.
		facts.Valid = append(facts.Valid, edge.Reversed())
	}
	result := trained(t, facts, params)
	best := slices.Index(result.ValidMRR, slices.Max(result.ValidMRR))
	if len(result.ValidMRR) >= checks || len(result.ValidMRR) != best+1+patience || result.Epochs > (best+1)*params.Epochs/checks+1 {
		t.Errorf("the vectors are of epoch %d, after the checks %v", result.Epochs, result.ValidMRR)
	}
	if got := mrr(t, result.Model, facts, facts.Valid); math.Abs(got-result.ValidMRR[best]) > 1e-12 {
		t.Errorf("the vectors have MRR %g, and the checks gave %v", got, result.ValidMRR)
	}
}

func TestExtremeSettingsStayInBounds(t *testing.T) {
	eachVariant(t, func(t *testing.T, params Params) {
		many, _ := cube(t)
		for _, facts := range []Facts{{Entities: 1, Relations: 1, Triples: []triples.Triple{{}}}, many} {
			for _, c := range []struct{ dim, negatives int }{{1, 1}, {2, MaxNegatives}, {257, 3}} {
				params.Dim, params.Negatives, params.Epochs = c.dim, c.negatives, 5
				if result := trained(t, facts, params); result.Entities.Rows() != facts.Entities || result.Relations.Dim != c.dim {
					t.Errorf("%+v: %d entities, and relations of %d values", c, result.Entities.Rows(), result.Relations.Dim)
				}
			}
		}
	})
}

func TestTrainReportsWhatStopsIt(t *testing.T) {
	facts, heldOut := cube(t)
	eachVariant(t, func(t *testing.T, params Params) {
		params.Epochs = 10
		for _, params.LearningRate = range []float64{1e6, 1e12} {
			for _, facts.Valid = range [][]triples.Triple{heldOut, nil} {
				if _, err := Train(t.Context(), facts, params); !errors.Is(err, training.ErrDiverged) {
					t.Errorf("rate %g: error %v, want %v", params.LearningRate, err, training.ErrDiverged)
				}
			}
		}
	})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Train(ctx, facts, Defaults()); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v, want %v", err, context.Canceled)
	}
	for _, bad := range [][]triples.Triple{nil, {{Head: 128}}, {{Relation: 7}}, {{Tail: -1}}} {
		facts.Triples = bad
		if _, err := Train(t.Context(), facts, Defaults()); err == nil {
			t.Errorf("no error for the triples %v", bad)
		}
	}
}
