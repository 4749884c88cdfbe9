package line

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/internal/alias"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/internal/random"
	"github.com/walkbeam/walkbeam/model/internal/schedule"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/training"
)

func build(t *testing.T, nodes int, directed bool, edges graph.Edges) *graph.Graph {
	t.Helper()
	g, _, err := graph.Build(t.Context(), nodes, []graph.Edges{edges}, graph.Params{Directed: directed})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// planted links each node to so many others that other chooses.
func planted(t *testing.T, nodes, each int32, directed bool, other func(rng *rand.Rand, node int32) int32) *graph.Graph {
	t.Helper()
	var edges graph.Edges
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range nodes * each {
		if dst := other(rng, i%nodes); dst >= 0 {
			edges.Src, edges.Dst = append(edges.Src, i%nodes), append(edges.Dst, dst)
		}
	}
	return build(t, int(nodes), directed, edges)
}

func trained(t *testing.T, g *graph.Graph, change func(*Params)) Result {
	t.Helper()
	params := Defaults()
	params.Dim = 32
	change(&params)
	result, err := Train(t.Context(), g, params)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// purity is the share of nodes whose nearest other node has the same remainder by classes.
func purity(vectors matrix.Matrix, classes int) (share float64) {
	var panel matrix.Panel
	panel.Load(vectors)
	scores := panel.Compare(matrix.Dot, vectors, matrix.Matrix{})
	for v := range vectors.Rows() {
		row := scores.Row(v)
		if row[v] = -9; slices.Index(row, slices.Max(row))%classes == v%classes {
			share += 1 / float64(vectors.Rows())
		}
	}
	return share
}

// expectShares compares counts with their chances. By Hoeffding's inequality, correct code fails
// for at most one seed in 10^9.
func expectShares[Key comparable](t *testing.T, counts map[Key]float64, total float64, want map[Key]float64) {
	t.Helper()
	tolerance := math.Sqrt(math.Log(2*float64(len(want))/1e-9) / (2 * total))
	for key, chance := range want {
		if math.Abs(counts[key]/total-chance) > tolerance || len(counts) != len(want) {
			t.Errorf("%v has the share %.4f among %d outcomes, want %.4f among %d", key, counts[key]/total, len(counts), chance, len(want))
		}
	}
}

// workerOf returns a worker on a whole graph, or on one bucket of several partitions.
func workerOf(t *testing.T, g *graph.Graph, order Order, partitions, round, bucket int) (w *worker, edges int64) {
	t.Helper()
	params := Defaults()
	params.Order, params.Dim, params.Samples = order, 16, 1e6
	m, err := NewMethod(t.Context(), g, params, training.Options{Partitions: partitions})
	if err != nil {
		t.Fatal(err)
	}
	b := m.Shape().Round(round)[bucket]
	b.Examples = training.Span{To: 1}
	rows, _, _ := m.Shape().NewRows(b)
	own, edges := m.(*method).newBucket(b, rows)
	if edges == 0 {
		return nil, 0
	}
	return own.newWorker().(*worker), edges
}

// pairs counts the first edge of each of so many sources.
func (w *worker) pairs(stream *random.Stream, count int) map[[2]int64]float64 {
	counts := map[[2]int64]float64{}
	sources, targets := w.drawEdges(stream, count)
	for i, source := range sources {
		counts[[2]int64{source, targets[i*fan+i%fan]}]++
	}
	return counts
}

func TestEdgesFollowTheirWeightsAndNegativesTheirDegrees(t *testing.T) {
	const count, unit = 200_000, 2e307 // The sum of the weights overflows.
	edges := graph.Edges{Src: []int32{0, 0, 1, 3}, Dst: []int32{1, 2, 2, 3}, Weights: []float64{1 * unit, 8 * unit, 8 * unit, 3 * unit}}
	w, _ := workerOf(t, build(t, 5, true, edges), Second, 1, 0, 0)
	stream := random.Stream(1)
	further := widening(2) // From 0 by 1 to 2. No other step leads on to a new node.
	expectShares(t, w.pairs(&stream, count), count, map[[2]int64]float64{{0, 1}: 0.05 * (1 - further), {0, 2}: 0.4 + 0.05*further, {1, 2}: 0.4, {3, 3}: 0.15})

	negatives, counts := make([]int64, count), map[int64]float64{}
	alias.Draw(w.negatives, &stream, negatives)
	for _, node := range negatives {
		counts[node]++
	}
	total := 1 + 8 + math.Pow(3, 0.75)
	expectShares(t, counts, count, map[int64]float64{1: 1 / total, 2: 8 / total, 3: 1 - 9/total})
}

func TestNodesOfLowDegreeReachTheirNeighboursNeighbours(t *testing.T) {
	const count = 200_000
	w, _ := workerOf(t, build(t, 3, false, graph.Edges{Src: []int32{0, 1}, Dst: []int32{1, 2}}), First, 1, 0, 0)
	stream := random.Stream(1)
	beyond := widening(1) / 2 / 4 // Half of the second steps lead back, and are not taken.
	expectShares(t, w.pairs(&stream, count), count, map[[2]int64]float64{
		{1, 0}: 0.25, {1, 2}: 0.25, {0, 1}: 0.25 - beyond, {2, 1}: 0.25 - beyond, {0, 2}: beyond, {2, 0}: beyond,
	})
}

func TestBucketsTogetherDrawTheEdgesOfTheWholeGraph(t *testing.T) {
	const nodes, partitions = 7, 3
	g := planted(t, nodes, 2, false, func(rng *rand.Rand, _ int32) int32 { return rng.Int32N(nodes) })
	for _, order := range []Order{First, Second} {
		whole, edges := workerOf(t, g, order, 1, 0, 0)
		stream := random.Stream(1)
		want, got := whole.pairs(&stream, int(edges/fan)), map[[2]int64]float64{}
		for round := range partitions {
			for bucket := range whole.Shape().Sides + 1 { // Three pairs of two sides, or two of one.
				w, edges := workerOf(t, g, order, partitions, round, bucket)
				if w == nil {
					continue
				}
				node := func(row int64) int64 { return int64(w.Node(w.partitions[int(row)/w.Rows()], int32(int(row)%w.Rows()))) }
				for pair, count := range w.pairs(&stream, int(edges/fan)) {
					got[[2]int64{node(pair[0]), node(pair[1] + int64(w.firstNoise))}] += count
				}
			}
		}
		for pair, count := range want {
			if math.Abs(got[pair]-count) > 6*math.Sqrt(3*count) || len(got) != len(want) {
				t.Errorf("order %s: %v was drawn %g times among %d pairs, want about %g among %d", order, pair, got[pair], len(got), count, len(want))
			}
		}
	}
}

// The loss of the paper's equation 7, with the negatives of a step shared among its edges.
func TestAStepDescendsTheNumericalGradient(t *testing.T) {
	const nodes, dim, negatives, rate = 5, 16, 5, 2e-4
	for _, order := range []Order{First, Second} {
		w, _ := workerOf(t, planted(t, nodes, 3, false, func(rng *rand.Rand, _ int32) int32 { return rng.Int32N(nodes) }), order, 1, 0, 0)
		m, l := w.bucket, &schedule.Lane{Units: stepEdges, Random: 1}
		l.Random.Fill(m.rows.Values, 0.6)
		w.Draw(l)
		_, sources, targets, noise := w.parts(l)

		rows := make([]float64, len(m.rows.Values))
		for i, value := range m.rows.Values {
			rows[i] = float64(value)
		}
		score := func(a, b kernel.Vector) (dot float64) {
			for k := range dim {
				dot += rows[int(a.Row)*dim+k] * rows[int(b.Row)*dim+k]
			}
			return dot * float64(a.Scale*b.Scale)
		}
		loss := func() (sum float64) {
			for i, target := range targets {
				sum += math.Log1p(math.Exp(-score(sources[i/fan], target)))
				for _, negative := range noise[:m.ring] {
					sum += negatives * math.Log1p(math.Exp(score(sources[i/fan], negative))) / float64(m.ring)
				}
			}
			return sum
		}

		w.Train(l, rate)
		steepest := 0.0
		for i, before := range rows {
			const h = 1e-5
			rows[i] = before + h
			above := loss()
			rows[i] = before - h
			want := (above - loss()) / (2 * h)
			rows[i], steepest = before, max(steepest, math.Abs(want))
			if got := (before - float64(m.rows.Values[i])) / rate; math.Abs(got-want) > 0.01 {
				t.Fatalf("value %d moved by %g, want %g", i, got, want)
			}
		}
		if steepest < 0.5 {
			t.Fatal("the gradient is too small for the tolerance to mean anything")
		}
	}
}

func TestEveryOrderFindsCommunitiesInASparseGraph(t *testing.T) {
	const nodes, classes = 600, 6
	g := planted(t, nodes, 2, false, func(rng *rand.Rand, node int32) int32 { return classes*rng.Int32N(nodes/classes) + node%classes })
	for _, order := range []Order{First, Second, Both} {
		for _, refine := range []bool{false, true} {
			result := trained(t, g, func(p *Params) { p.Order, p.Refine = order, refine })
			if got := purity(result.Vectors, classes); got < 0.95 || result.Loss[len(result.Loss)-1] >= result.Loss[0] {
				t.Errorf("order %s, refined %t: purity %.2f, loss %.2f", order, refine, got, result.Loss)
			}
		}
	}
}

// Each node of an even class points at the next class, whose nodes point nowhere.
func TestSecondOrderPlacesSourcesAndSinks(t *testing.T) {
	const nodes, classes = 240, 6
	g := planted(t, nodes, 20, true, func(rng *rand.Rand, node int32) int32 {
		if node%2 == 1 {
			return -1
		}
		return classes*rng.Int32N(nodes/classes) + node%classes + 1
	})
	if got := purity(trained(t, g, func(p *Params) { p.Refine = false }).Vectors, classes); got < 0.95 {
		t.Errorf("purity %.2f", got)
	}
}

func TestExtremeSettingsGiveVectorsOfLengthOne(t *testing.T) {
	star := planted(t, 300, 1, false, func(*rand.Rand, int32) int32 { return 0 })
	loop := build(t, 1, false, graph.Edges{Src: []int32{0}, Dst: []int32{0}})
	pair := build(t, 2, true, graph.Edges{Src: []int32{0}, Dst: []int32{1}})
	for i, change := range []func(*Params){
		func(*Params) {},
		func(p *Params) { p.Negatives = 1 },
		func(p *Params) { p.Negatives = MaxNegatives },
		func(p *Params) { p.Samples = 1 },
		func(p *Params) { p.Dim, p.Order = 1, Second },
		func(p *Params) { p.Dim = 3 },
	} {
		for _, g := range []*graph.Graph{star, loop, pair} {
			params := Defaults()
			params.Dim, params.Samples = 32, 20_000
			change(&params)
			result, err := Train(t.Context(), g, params)
			if err != nil {
				t.Errorf("change %d, %d nodes: %v", i, g.Nodes(), err)
				continue
			}
			vectors := result.Vectors
			for v := range vectors.Rows() {
				if length := matrix.Length(vectors.Row(v)); !(math.Abs(length-1) < 1e-5 || math.Abs(length-math.Sqrt2) < 1e-5) {
					t.Fatalf("change %d, %d nodes: node %d has length %g", i, g.Nodes(), v, length)
				}
			}
		}
	}
}

func TestAGraphWithNoEdgesGivesZeros(t *testing.T) {
	result := trained(t, build(t, 3, false, graph.Edges{}), func(*Params) {})
	if result.Vectors.Rows() != 3 || matrix.Length(result.Vectors.Values) != 0 || result.ZeroVectors != 3 {
		t.Errorf("%+v", result)
	}
}

func TestTrainStopsOnCancellation(t *testing.T) {
	g := build(t, 2, false, graph.Edges{Src: []int32{0}, Dst: []int32{1}})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Train(ctx, g, Defaults()); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v, want %v", err, context.Canceled)
	}
}
