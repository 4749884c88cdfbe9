package ranking_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/ranking"
	"github.com/walkbeam/walkbeam/model/triples"
)

// onALine returns vectors of one value.
func onALine(values ...float32) matrix.Matrix {
	m := matrix.New(len(values), 1)
	for i, value := range values {
		m.Row(i)[0] = value
	}
	return m
}

func fact(head, relation, tail int32) triples.Triple {
	return triples.Triple{Head: head, Relation: relation, Tail: tail}
}

func rank(t *testing.T, model ranking.Model, test []triples.Triple, others ...triples.Triple) ranking.Result {
	t.Helper()
	known, err := ranking.NewKnown(t.Context(), test, others)
	if err != nil {
		t.Fatal(err)
	}
	result, err := ranking.Rank(t.Context(), model, test, known)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestTiesTakeTheMeanRank(t *testing.T) {
	model := ranking.Model{Entities: onALine(0.3, 0.3, 0.3, 0.3, 0.3), Relations: onALine(0.1), Norm: 2}
	for answer := range int32(5) {
		got := rank(t, model, []triples.Triple{fact(2, 0, answer)})
		if want := (ranking.Scores{MRR: 1.0 / 3, MeanRank: 3, Hits3: 1, Hits10: 1}); got.Filtered != want || got.Raw != want {
			t.Errorf("answer %d: filtered %+v and raw %+v, want %+v", answer, got.Filtered, got.Raw, want)
		}
	}
}

func TestUnseenTriplesAreMisses(t *testing.T) {
	model := ranking.Model{Entities: onALine(0, 1, 2), Relations: onALine(1), Norm: 1}
	got := rank(t, model, []triples.Triple{fact(0, 0, 1), fact(0, 0, ids.Absent), fact(0, ids.Absent, 1)})
	if want := (ranking.Scores{MRR: 1.0 / 3, MeanRank: 3, Hits1: 1.0 / 3, Hits3: 1.0 / 3, Hits10: 1.0 / 3}); got.Filtered != want || got.Misses != 2 {
		t.Errorf("%+v with %d misses, want %+v with 2", got.Filtered, got.Misses, want)
	}
}

func TestValuesThatAreNotFiniteAreAnError(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for _, model := range []ranking.Model{
		{Entities: onALine(0, nan, 2), Relations: onALine(1), Norm: 2},
		{Entities: onALine(0, 1, inf), Relations: onALine(1), Norm: 1},
		{Entities: onALine(0, 1, 2), Relations: onALine(nan), Norm: 2},
	} {
		if _, err := ranking.Rank(t.Context(), model, []triples.Triple{fact(0, 0, 1)}, ranking.Known{}); !errors.Is(err, ranking.ErrNotFinite) {
			t.Errorf("error %v, want %v", err, ranking.ErrNotFinite)
		}
	}
}

func TestRankRefusesWhatDoesNotFit(t *testing.T) {
	for name, c := range map[string]struct {
		model ranking.Model
		test  []triples.Triple
	}{
		"norm":       {ranking.Model{Entities: onALine(0), Relations: onALine(0), Norm: 3}, []triples.Triple{{}}},
		"lengths":    {ranking.Model{Entities: onALine(0), Relations: matrix.New(1, 2), Norm: 2}, []triples.Triple{{}}},
		"no triples": {ranking.Model{Entities: onALine(0), Relations: onALine(0), Norm: 2}, nil},
		"entity":     {ranking.Model{Entities: onALine(0), Relations: onALine(0), Norm: 2}, []triples.Triple{{Tail: 1}}},
	} {
		if _, err := ranking.Rank(t.Context(), c.model, c.test, ranking.Known{}); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

// Small whole numbers make every distance exact, and many of them equal.
func TestRanksMatchAPlainCount(t *testing.T) {
	const entities, relations, dim = 700, 3, 5
	rng := rand.New(rand.NewPCG(1, 2))
	whole := func(rows int) matrix.Matrix {
		m := matrix.New(rows, dim)
		for i := range rows * dim {
			m.Row(i / dim)[i%dim] = float32(rng.IntN(5) - 2)
		}
		return m
	}
	facts, isFact := make([]triples.Triple, 9000), map[triples.Triple]bool{}
	for i := range facts {
		facts[i] = fact(rng.Int32N(entities), rng.Int32N(relations), rng.Int32N(entities))
		isFact[facts[i]] = true
	}
	for norm := 1; norm <= 2; norm++ {
		model, test := ranking.Model{Entities: whole(entities), Relations: whole(relations), Norm: norm}, facts[:150]
		distance := func(f triples.Triple) (sum float64) {
			for k, h := range model.Entities.Row(int(f.Head)) {
				sum += math.Pow(math.Abs(float64(h+model.Relations.Row(int(f.Relation))[k]-model.Entities.Row(int(f.Tail))[k])), float64(norm))
			}
			return sum
		}
		raw, filtered := slices.Repeat([]float64{1}, 2*len(test)), slices.Repeat([]float64{1}, 2*len(test))
		for i, f := range test {
			for other := range int32(entities) {
				for side, candidate := range []triples.Triple{fact(f.Head, f.Relation, other), fact(other, f.Relation, f.Tail)} {
					if d, truth := distance(candidate), distance(f); candidate != f && d <= truth {
						places := map[bool]float64{true: 0.5, false: 1}[d == truth]
						if raw[2*i+side] += places; !isFact[candidate] {
							filtered[2*i+side] += places
						}
					}
				}
			}
		}
		got := rank(t, model, test, facts...)
		if !slices.Equal(got.RawRanks, raw) || !slices.Equal(got.FilteredRanks, filtered) || slices.Equal(raw, filtered) {
			t.Errorf("norm %d: raw %v and filtered %v, want %v and %v", norm, got.RawRanks, got.FilteredRanks, raw, filtered)
		}
	}
}

func ExampleRank() {
	ctx := context.Background()
	model := ranking.Model{Entities: onALine(0, 1, 1.2, 5), Relations: onALine(1), Norm: 2}
	train := []triples.Triple{{Head: 0, Relation: 0, Tail: 1}}
	test := []triples.Triple{{Head: 0, Relation: 0, Tail: 2}}

	known, err := ranking.NewKnown(ctx, train, test)
	if err != nil {
		panic(err)
	}
	result, err := ranking.Rank(ctx, model, test, known)
	if err != nil {
		panic(err)
	}
	fmt.Println(result.Raw.MRR, result.Filtered.MRR)
	// Output: 0.75 1
}
