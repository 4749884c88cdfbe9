package anonymous

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/walkbeam/walkbeam/model/collection"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/internal/flock"
)

func TestPatternsAreBellNumbersInLexicographicOrder(t *testing.T) {
	for length, want := range map[int]int{2: 2, 3: 5, 4: 15, 7: 877, 10: 115975} {
		if got := Patterns(length); got != want {
			t.Errorf("%d patterns of length %d, want %d", got, length, want)
		}
	}
	for length := 2; length <= 8; length++ {
		last := ""
		for pattern := range Patterns(length) {
			name := Name(length, pattern)
			if l, p, ok := Parse([]byte(name)); !ok || l != length || p != pattern || name <= last {
				t.Fatalf("pattern %d is %s after %s, and is read as %d of length %d", pattern, name, last, p, l)
			}
			last = name
		}
	}
	if got := Name(10, 115974); got != "1-2-3-4-5-6-7-8-9-10" {
		t.Errorf("the last pattern is %s", got)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"1-2-1", "1-3", "2-1", "1", "", "1--2", "1-+2", "1-02", "1-0", "1-2-3-4-5-6-7-8-9-10-11", "1-2 "} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if length, pattern, ok := Parse([]byte(name)); ok && (pattern >= Patterns(length) || Name(length, pattern) != name) {
			t.Errorf("%q is read as pattern %d of length %d", name, pattern, length)
		}
	})
}

func TestSamples(t *testing.T) {
	// ⌈200 · (877 ln 2 + ln 100)⌉, ⌈200 · ln 3000⌉, and one whose 2^η overflows.
	for length, want := range map[int]int64{7: 122_500, 3: 1602, 10: 16_078_470} {
		if got := (Params{Length: length, Epsilon: 0.1, Delta: 0.01}).Samples(); got != want {
			t.Errorf("%d samples at length %d, want %d", got, length, want)
		}
	}
}

func TestValidate(t *testing.T) {
	for _, p := range []Params{
		{1, .1, .01, 1}, {11, .1, .01, 1}, {1 << 40, .1, .01, 1}, {7, 0, .01, 1}, {7, math.NaN(), .01, 1},
		{7, 1e-300, .01, 1}, {7, .1, 0, 1}, {7, .1, 1, 1},
	} {
		if p.Validate() == nil {
			t.Errorf("%+v is accepted", p)
		}
	}
}

// randomGraph has loops and, often, dead ends.
func randomGraph(t testing.TB, rng *rand.Rand, nodes, rows int, weighted, directed bool) *graph.Graph {
	var edges graph.Edges
	for range rows {
		edges.Src, edges.Dst = append(edges.Src, rng.Int32N(int32(nodes))), append(edges.Dst, rng.Int32N(int32(nodes)))
		if weighted {
			edges.Weights = append(edges.Weights, math.Exp(2*rng.NormFloat64()))
		}
	}
	g, _, err := graph.Build(t.Context(), nodes, []graph.Edges{edges}, graph.Params{Directed: directed})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// copies returns g side by side with itself, which has the same distribution.
func copies(g *graph.Graph, n int) *graph.Graph {
	all := &graph.Graph{Offsets: []int64{0}, Directed: g.Directed}
	for i := range n {
		for _, end := range g.Offsets[1:] {
			all.Offsets = append(all.Offsets, end+int64(i*len(g.Neighbors)))
		}
		for _, v := range g.Neighbors {
			all.Neighbors = append(all.Neighbors, v+int32(i*g.Nodes()))
		}
		all.Weights = append(all.Weights, g.Weights...)
	}
	return all
}

// byDefinition lists every walk, and names it the slow way.
func byDefinition(g *graph.Graph, length int) []float64 {
	chances := make([]float64, Patterns(length))
	var extend func(walk []int32, chance float64)
	extend = func(walk []int32, chance float64) {
		v := walk[len(walk)-1]
		switch {
		case len(walk) == length:
			var seen []int32
			name := ""
			for _, node := range walk {
				if !slices.Contains(seen, node) {
					seen = append(seen, node)
				}
				name += fmt.Sprint("-", slices.Index(seen, node)+1)
			}
			_, pattern, _ := Parse([]byte(name[1:]))
			chances[pattern] += chance
		case len(g.From(v)) == 0:
			extend(append(walk, v), chance)
		default:
			weights, total := slices.Repeat([]float64{1}, len(g.From(v))), 0.0
			if g.Weighted() {
				weights = g.WeightsFrom(v)
			}
			for _, weight := range weights {
				total += weight
			}
			for k, next := range g.From(v) {
				extend(append(walk, next), chance*weights[k]/total)
			}
		}
	}
	for v := range int32(g.Nodes()) {
		extend([]int32{v}, 1/float64(g.Nodes()))
	}
	return chances
}

func distance(tally Tally, samples int64, want []float64) (total float64) {
	for pattern, chance := range want {
		total += math.Abs(tally.Probability(pattern, samples) - chance)
	}
	return total
}

func TestEnumerationAndSamplingFollowTheDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 24 {
		params := Params{Length: 2 + trial/4, Epsilon: 0.1, Delta: 1e-9, Seed: uint64(trial)}
		if params.Length <= 5 {
			params.Epsilon = 0.02
		}
		g := randomGraph(t, rng, 7, 9, trial&1 != 0, trial&2 != 0)
		want, counter := byDefinition(g, params.Length), NewCounter(params)

		// The second of two copies, so that its nodes do not start at zero.
		tally, err := counter.Count(t.Context(), collection.View{Graph: copies(g, 2), First: 7, End: 14})
		if err != nil || !tally.Exact || distance(tally, 0, want) > 1e-12 {
			t.Errorf("trial %d: enumerated %t with an error of %g: %v", trial, tally.Exact, distance(tally, 0, want), err)
		}
		for _, n := range []int{2, 30_000} {
			clear(counter.values)
			err := counter.sample(t.Context(), collection.View{Graph: copies(g, n), First: 7, End: int32(7 * n)}, 0, 1)
			got := distance(Tally{Values: counter.values}, params.Samples(), want)
			if err != nil || !(got <= params.Epsilon) || counter.sampler.packed != (n == 2) {
				t.Errorf("trial %d, %d copies, packed %t: an error of %g: %v", trial, n, counter.sampler.packed, got, err)
			}
		}
	}
}

func TestSharesAndKernelsGiveTheSameCounts(t *testing.T) {
	defer func(active flock.Kernels) { flock.Active = active }(flock.Active)
	rng := rand.New(rand.NewPCG(3, 4))
	for trial, nodes := range []int{5, 40, 40, 30_000} {
		params := Params{Length: []int{4, 7, 10, 6}[trial], Epsilon: 1, Delta: 0.01, Seed: 1}
		g, counter := collection.Whole(randomGraph(t, rng, nodes, 3*nodes, trial%2 == 1, false)), NewCounter(params)
		whole, _ := counter.Count(t.Context(), g)
		want := slices.Clone(whole.Values)
		for _, flock.Active = range flock.Supported() {
			got, total := make([]float64, len(want)), 0.0
			for share := range 7 {
				part, _ := counter.CountShare(t.Context(), g, share, 7)
				for pattern, value := range part.Values {
					got[pattern], total = got[pattern]+value, total+part.Probability(pattern, params.Samples())
				}
			}
			if !slices.Equal(got, want) || math.Abs(total-1) > 1e-9 {
				t.Errorf("trial %d: %s gives other counts, whose probabilities add up to %g", trial, flock.Active.Name, total)
			}
		}
	}
}

func TestDrawFromStartsWhereItIsTold(t *testing.T) {
	edges := graph.Edges{Src: []int32{0, 1}, Dst: []int32{1, 2}}
	path, _, _ := graph.Build(t.Context(), 3, []graph.Edges{edges}, graph.Params{Directed: true})
	for _, n := range []int32{2, 30_000} {
		sampler := NewSampler(3, 1)
		sampler.Load(collection.View{Graph: copies(path, int(n)), First: 3, End: 3 * n})
		for walker, pattern := range sampler.DrawFrom(0, []int{2, 0, 1, 0}) {
			if want := []string{"1-1-1", "1-2-3", "1-2-2", "1-2-3"}[walker/(FlockSize/4)]; Name(3, int(pattern)) != want {
				t.Fatalf("walker %d has %s, want %s", walker, Name(3, int(pattern)), want)
			}
		}
	}
}

func TestCountStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, nodes := range []int{8, 500} { // Each would take minutes: one enumerated, one sampled.
		g := randomGraph(t, rand.New(rand.NewPCG(1, 1)), nodes, nodes*nodes, false, false)
		if _, err := NewCounter(Params{10, 0.001, 0.01, 1}).Count(ctx, collection.Whole(g)); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
}

func BenchmarkCount(b *testing.B) {
	for _, size := range [][2]int{{14, 20}, {400, 500}, {100_000, 500_000}} {
		for _, weighted := range []bool{false, true} {
			g := collection.Whole(randomGraph(b, rand.New(rand.NewPCG(1, 2)), size[0], size[1], weighted, false))
			b.Run(fmt.Sprintf("%d nodes, weighted %t", size[0], weighted), func(b *testing.B) {
				for counter := NewCounter(Defaults()); b.Loop(); {
					_, _ = counter.Count(b.Context(), g)
				}
			})
		}
	}
}
