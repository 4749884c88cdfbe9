package walk

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/walkbeam/walkbeam/model/graph"
)

// hubGraph is a sparse random graph with loops, and a node 0 that is joined to most others.
func hubGraph(t *testing.T, directed, weighted bool) *graph.Graph {
	const nodes = 60
	rng := rand.New(rand.NewPCG(3, 4))
	var edges graph.Edges
	add := func(src, dst int32) {
		if edges.Src, edges.Dst = append(edges.Src, src), append(edges.Dst, dst); weighted {
			edges.Weights = append(edges.Weights, math.Exp(1.5*rng.NormFloat64()))
		}
	}
	for v := range int32(nodes) {
		add(v, rng.Int32N(nodes))
		add(v, (v+rng.Int32N(3))%nodes)
		if rng.IntN(8) > 0 {
			add(0, v)
		}
		if rng.IntN(2) > 0 {
			add(v, 0)
		}
	}
	return build(t, nodes, edges, directed)
}

func build(t *testing.T, nodes int, edges graph.Edges, directed bool) *graph.Graph {
	g, _, err := graph.Build(t.Context(), nodes, []graph.Edges{edges}, graph.Params{Directed: directed})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func walkAll(t *testing.T, g *graph.Graph, params Params, cuts ...int64) (walks [][]int32) {
	w, err := New(t.Context(), g, params)
	if err != nil {
		t.Fatal(err)
	}
	from := int64(0)
	for _, to := range append(cuts, w.Count()) {
		for batch := range w.Walks(from, to) {
			for i := range batch.Len() {
				walks = append(walks, slices.Clone(batch.Walk(i)))
			}
		}
		from = to
	}
	return walks
}

// law gives the factor by which the weight of a step to next is multiplied.
type law func(prev, next int32) float64

func node2vec(p, q float64, near func(prev, next int32) bool) law {
	return func(prev, next int32) float64 {
		switch {
		case prev < 0:
			return 1
		case next == prev:
			return 1 / p
		case near(prev, next):
			return 1
		}
		return 1 / q
	}
}

// steps counts, for each previous and current node, how often each arc was taken.
type steps map[[2]int32][]float64

func countSteps(t *testing.T, g *graph.Graph, walks [][]int32) steps {
	counts := steps{}
	for _, walk := range walks {
		state := [2]int32{-1, walk[0]}
		for _, next := range walk[1:] {
			arc := slices.Index(g.From(state[1]), next)
			if arc < 0 {
				t.Fatalf("%v steps along no arc", walk)
			}
			if counts[state] == nil {
				counts[state] = make([]float64, len(g.From(state[1])))
			}
			counts[state][arc]++
			state = [2]int32{state[1], next}
		}
	}
	return counts
}

// chance is Pearson's chi-square test: how likely a law is to give counts that fit it this badly.
func (counts steps) chance(g *graph.Graph, factor law) float64 {
	const leastExpected = 10 // Rarer steps are pooled, as the test needs.
	var statistic, freedom, rareSeen, rareExpected float64
	for state, seen := range counts {
		masses := make([]float64, len(seen))
		var mass, visits float64
		for arc, next := range g.From(state[1]) {
			if masses[arc] = factor(state[0], next); g.Weighted() {
				masses[arc] *= g.WeightsFrom(state[1])[arc]
			}
			mass, visits = mass+masses[arc], visits+seen[arc]
		}
		cells, rareShare := 0.0, 0.0
		for arc := range seen {
			if expected := visits * masses[arc] / mass; expected >= leastExpected {
				statistic, cells = statistic+(seen[arc]-expected)*(seen[arc]-expected)/expected, cells+1
			} else {
				rareSeen, rareExpected, rareShare = rareSeen+seen[arc], rareExpected+expected, rareShare+masses[arc]/mass
			}
		}
		if cells > 0 {
			freedom += cells - (1 - rareShare)
		}
	}
	if rareExpected >= leastExpected {
		statistic, freedom = statistic+(rareSeen-rareExpected)*(rareSeen-rareExpected)/rareExpected, freedom+1
	}
	return distuv.ChiSquared{K: freedom}.Survival(statistic)
}

func TestStepsFollowTheLaw(t *testing.T) {
	const failProb = 1e-6
	for _, kind := range []struct{ directed, weighted bool }{{false, false}, {false, true}, {true, false}, {true, true}} {
		g := hubGraph(t, kind.directed, kind.weighted)
		near := func(prev, next int32) bool { return slices.Contains(g.From(prev), next) }
		for _, pq := range [][2]float64{{1, 1}, {0.5, 2}, {4, 0.25}, {3, 1}, {50, 200}, {0.01, 0.5}} {
			t.Run(fmt.Sprintf("%+v at %v", kind, pq), func(t *testing.T) {
				p, q := pq[0], pq[1]
				counts := countSteps(t, g, walkAll(t, g, Params{Walks: 300, Length: 25, P: p, Q: q, Seed: 1}))
				if chance := counts.chance(g, node2vec(p, q, near)); !(chance > failProb) {
					t.Errorf("the law gives these steps with a chance of %g", chance)
				}

				wrong := map[string]law{"p half as large again": node2vec(1.5*p, q, near), "q half as large again": node2vec(p, 1.5*q, near)}
				if q != 1 && kind.directed {
					wrong["distance the other way"] = node2vec(p, q, func(prev, next int32) bool { return near(next, prev) })
				}
				for name, law := range wrong {
					if chance := counts.chance(g, law); chance > failProb {
						t.Errorf("the test accepts a law with %s, at a chance of %g", name, chance)
					}
				}
			})
		}
	}
}

func TestAWalkDependsOnlyOnItsNumber(t *testing.T) {
	g := hubGraph(t, true, true)
	for _, q := range []float64{1, 300} {
		params := Params{Walks: 20, Length: 9, P: 1, Q: q, Seed: 5}
		if !reflect.DeepEqual(walkAll(t, g, params), walkAll(t, g, params, 1, 300, 777)) {
			t.Errorf("at q = %g, cutting the corpus changes its walks", q)
		}
	}
}

func TestEachPassStartsEverywhereInANewOrder(t *testing.T) {
	g := hubGraph(t, false, false)
	var orders [2][]int32
	for i, walk := range walkAll(t, g, Params{Walks: 2, Length: 1, P: 2, Q: 1}) {
		orders[i/g.Nodes()] = append(orders[i/g.Nodes()], walk...)
	}
	for _, order := range orders {
		if slices.IsSorted(order) || len(slices.Compact(slices.Sorted(slices.Values(order)))) != g.Nodes() {
			t.Errorf("a pass starts at %v", order)
		}
	}
	if slices.Equal(orders[0], orders[1]) {
		t.Error("two passes have the same order")
	}
}

func TestBiasedWalksEndAtDeadEnds(t *testing.T) {
	chain := build(t, 5, graph.Edges{Src: []int32{0, 1, 2}, Dst: []int32{1, 2, 3}}, true)
	for length := 1; length <= 5; length++ {
		for _, walk := range walkAll(t, chain, Params{Walks: 100, Length: length, P: 0.5, Q: 2}) {
			whole := [][]int32{{0, 1, 2, 3}, {1, 2, 3}, {2, 3}, {3}, {4}}[walk[0]]
			if !slices.Equal(walk, whole[:min(length, len(whole))]) {
				t.Fatalf("a walk of length %d is %v", length, walk)
			}
		}
	}
}

// A step that scanned the hub's arcs would take hours here.
func TestAHubIsNeitherScannedNorCutShort(t *testing.T) {
	const leaves = 300_000
	star := graph.Edges{Src: make([]int32, leaves), Dst: make([]int32, leaves)}
	for i := range star.Dst {
		star.Dst[i] = int32(i + 1)
	}
	g := build(t, leaves+1, star, false)
	for _, q := range []float64{4, 1000} {
		var tenths [10]int
		for _, walk := range walkAll(t, g, Params{Walks: 1, Length: 3, P: 0.25, Q: q}) {
			if walk[0] != 0 && walk[2] != walk[0] {
				tenths[(walk[2]-1)*10/leaves]++
			}
		}
		if least := slices.Min(tenths[:]); least < leaves/11 {
			t.Errorf("at q = %g, steps from the hub reach each tenth of its neighbours %v times", q, tenths)
		}
	}
}
