package links

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/walkbeam/walkbeam/model/census"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/matrix"
)

func build(t *testing.T, nodes int, directed bool, pairs ...Pair) *graph.Graph {
	t.Helper()
	var edges graph.Edges
	for _, p := range pairs {
		edges.Src, edges.Dst = append(edges.Src, p.Src), append(edges.Dst, p.Dst)
		edges.Weights = append(edges.Weights, float64(1+p.Src+p.Dst))
	}
	g, _, err := graph.Build(t.Context(), nodes, []graph.Edges{edges}, graph.Params{Directed: directed, Repeats: graph.Max})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestAnEdgeListedBothWaysAndTwiceLeavesWhole(t *testing.T) {
	ring := slices.Repeat([]Pair{{0, 1}, {1, 2}, {2, 3}, {3, 0}, {1, 0}, {2, 1}, {3, 2}, {0, 3}}, 2)
	for seed := range uint64(40) {
		kept, held := HoldOut(build(t, 4, seed%2 == 0, ring...), 0.25, seed)
		if len(held) != 1 || Linked(kept, held[0]) || len(Pairs(kept)) != 3 || len(kept.Neighbors) != 6 {
			t.Fatalf("seed %d: held %v, kept %v", seed, held, Pairs(kept))
		}
		test, err := NewTask(kept, held, nil).Test(10, seed)
		if err != nil || len(test.Negatives) != 1 || !slices.Contains([]Pair{{0, 2}, {1, 3}}, test.Negatives[0].Ascending()) {
			t.Fatalf("seed %d: %v, %v", seed, test, err)
		}
	}
}

func TestHoldOutKeepsComponentsAndWeights(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range uint64(50) {
		nodes, pairs := 5+rng.Int32N(60), []Pair{}
		for range 1 + rng.IntN(300) {
			pairs = append(pairs, Pair{rng.Int32N(nodes), rng.Int32N(nodes)})
		}
		g := build(t, int(nodes), trial%2 == 0, pairs...)
		kept, held := HoldOut(g, 0.5, trial)
		all, parts := len(Pairs(g)), census.Take(g).Components
		spare := all - (int(nodes) - int(parts))
		if census.Take(kept).Components != parts || len(held) != min(spare, (all+1)/2) || len(Pairs(kept)) != all-len(held) {
			t.Fatalf("trial %d: %d of %d held, with %d to spare", trial, len(held), all, spare)
		}
		for _, p := range Pairs(kept) {
			if arc, _ := kept.Arc(p.Src, p.Dst); kept.Weights[arc] != float64(1+p.Src+p.Dst) || slices.Contains(held, p) {
				t.Fatalf("trial %d: %v", trial, p)
			}
		}
	}
}

func TestNegativesHaveTheTypesOfTheEdgeAndNodesWithEdges(t *testing.T) {
	types := []int32{0, 0, 0, 0, 1, 1, 1, 1, 1} // Node 8 has no edge.
	task := NewTask(build(t, 9, false, Pair{0, 4}, Pair{1, 5}, Pair{2, 6}, Pair{3, 7}), []Pair{{5, 0}, {6, 1}}, types)
	for seed := range uint64(30) {
		train, _ := task.Training(10, seed)
		test, _ := task.Test(10, seed)
		for _, p := range slices.Concat(train.Negatives, test.Negatives, test.Positives) {
			if types[p.Src] != 0 || types[p.Dst] != 1 || p.Dst == 8 || p.Dst == p.Src+4 {
				t.Fatal(p)
			}
		}
		if len(test.Negatives) != 2 || slices.Contains(test.Negatives, Pair{0, 5}) || slices.Contains(test.Negatives, Pair{1, 6}) {
			t.Fatal(test)
		}
	}
}

func TestACompleteGraphHasNoNegatives(t *testing.T) {
	kept, held := HoldOut(build(t, 3, false, Pair{0, 1}, Pair{1, 2}, Pair{2, 0}), 0.5, 1)
	if _, err := NewTask(kept, held, nil).Test(10, 1); !errors.Is(err, ErrNoNegatives) {
		t.Error(err)
	}
}

func TestArea(t *testing.T) {
	for _, c := range []struct {
		positives, negatives []float64
		want                 float64
	}{
		{[]float64{7}, []float64{7, 7, 7, 7}, 0.5},
		{[]float64{0.8, 0.35}, []float64{0.4, 0.1}, 0.75},
		{[]float64{1, 2}, []float64{2, 3}, 0.125},
	} {
		if got, err := Area(c.positives, c.negatives); got != c.want || err != nil {
			t.Errorf("%v: %g, %v", c, got, err)
		}
	}
	if _, err := Area([]float64{math.NaN()}, []float64{1}); err == nil {
		t.Error("NaN has an area")
	}
}

func TestOperators(t *testing.T) {
	vectors := matrix.New(2, 2)
	copy(vectors.Row(0), []float32{1, -2})
	copy(vectors.Row(1), []float32{4, 6})
	want := map[string][]float32{
		"concat": {1, -2, 4, 6}, "hadamard": {4, -12}, "sum": {5, 4}, "average": {2.5, 2}, "l1": {3, 8}, "l2": {9, 64},
	}
	for _, operator := range Operators {
		if got := operator.features(vectors, []Pair{{0, 1}}).Row(0); !slices.Equal(got, want[operator.Name]) {
			t.Errorf("%s: %v", operator.Name, got)
		}
	}
}

func TestRecallSkipsKnownEdges(t *testing.T) {
	vectors := matrix.New(5, 2)
	for i, angle := range []float64{0, 0.1, 0.2, 1, 2} {
		vectors.Row(i)[0], vectors.Row(i)[1] = float32(math.Cos(angle)), float32(math.Sin(angle))
	}
	// Beyond its neighbour 1, node 0 is nearest to 2 and then 3; by degree the order is 4, 2, 3.
	task := NewTask(build(t, 5, false, Pair{0, 1}, Pair{4, 1}, Pair{4, 2}, Pair{4, 3}), []Pair{{0, 2}, {0, 3}}, nil)
	for k, want := range map[int][2]float64{1: {0.5, 0}, 2: {1, 0.5}, 9: {1, 1}} {
		if byCosine, byDegree, err := task.Recall(t.Context(), vectors, k, 1); [2]float64{byCosine, byDegree} != want || err != nil {
			t.Errorf("k = %d: %g and %g, %v", k, byCosine, byDegree, err)
		}
	}
}
