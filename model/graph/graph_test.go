package graph

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

type arcs map[[2]int32]float64

func arcsOf(t *testing.T, g *Graph) arcs {
	all := arcs{}
	for v := range int32(g.Nodes()) {
		if !slices.IsSorted(g.From(v)) {
			t.Fatalf("the neighbours of %d are not sorted", v)
		}
		for i, node := range g.From(v) {
			if all[[2]int32{v, node}]++; g.Weighted() {
				all[[2]int32{v, node}] *= g.WeightsFrom(v)[i]
			}
		}
	}
	return all
}

// plainBuild is the rules, written as simply as they can be.
func plainBuild(batches []Edges, params Params) (arcs, Tally) {
	all, tally := arcs{}, Tally{}
	for _, batch := range batches {
		for i, src := range batch.Src {
			arc, weight := [2]int32{src, batch.Dst[i]}, 1.0
			if batch.Weights != nil {
				weight = batch.Weights[i]
			}
			switch {
			case weight == 0:
				tally.ZeroWeight++
				continue
			case all[arc] == 0:
				tally.Edges++
			default:
				tally.Repeats++
			}
			if params.Repeats == Sum || params.Repeats == "" && batch.Weights != nil {
				all[arc] += weight
			} else {
				all[arc] = max(all[arc], weight)
			}
			if !params.Directed {
				all[[2]int32{arc[1], arc[0]}] = all[arc]
			}
		}
	}
	return all, tally
}

func TestBuildAgreesWithThePlainRules(t *testing.T) {
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 0))
		nodes, rows := 1+rng.Int32N(1<<rng.IntN(13)), 1<<rng.IntN(16)
		params := Params{Directed: seed%2 == 0, Repeats: []Repeats{"", Sum, Max}[seed%3]}
		batches := make([]Edges, 3)
		for range rows {
			b := &batches[rng.IntN(len(batches))]
			b.Src, b.Dst = append(b.Src, rng.Int32N(1+rng.Int32N(nodes))), append(b.Dst, rng.Int32N(nodes))
			if seed%5 < 3 {
				b.Weights = append(b.Weights, float64(rng.IntN(4)))
			}
		}
		g, tally, err := Build(t.Context(), int(nodes), batches, params)
		if err != nil {
			t.Fatal(err)
		}
		if want, wantTally := plainBuild(batches, params); !maps.Equal(arcsOf(t, g), want) || tally != wantTally {
			t.Errorf("seed %d: %d arcs and %+v, want %d and %+v", seed, len(g.Neighbors), tally, len(want), wantTally)
		}
	}
}

func TestAnOverflowNamesItsPair(t *testing.T) {
	rows := Edges{Src: []int32{1, 1}, Dst: []int32{2, 2}, Weights: []float64{1e308, 1e308}}
	if _, _, err := Build(t.Context(), 3, []Edges{rows}, Params{Directed: true}); !errors.Is(err, OverflowError{1, 2}) {
		t.Errorf("the error is %v", err)
	}
}

func TestUndirectedKeepsTheLargerWeight(t *testing.T) {
	rows := Edges{Src: []int32{0, 1, 2}, Dst: []int32{1, 0, 0}, Weights: []float64{2, 3, 5}}
	g, _, err := Build(t.Context(), 4, []Edges{rows}, Params{Directed: true})
	if err == nil {
		g, err = g.Undirected(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	if got := arcsOf(t, g); !maps.Equal(got, arcs{{0, 1}: 3, {1, 0}: 3, {0, 2}: 5, {2, 0}: 5}) || g.Nodes() != 4 {
		t.Errorf("the arcs are %v", got)
	}
}
