package pool

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/walkbeam/walkbeam/model/collection"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/internal/collectiontest"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/skipgram"
)

// axes gives each node of s the axis that axisOf names, so that a pooled vector shows the weights.
func axes(s *collection.Set, dim int, axisOf func(v int32) int) Nodes {
	nodes := Nodes{Vectors: matrix.New(dim, dim), Each: 1}
	for i := range dim {
		nodes.Vectors.Row(i)[i] = 1
	}
	for v := range int32(s.Nodes()) {
		nodes.Rows = append(nodes.Rows, int32(axisOf(v)))
	}
	return nodes
}

func TestSumAndMeanOfManyNodes(t *testing.T) {
	const count = 3 << 20 // More than float32 could count in thirds.
	nodes := Nodes{Vectors: matrix.New(2, 2), Rows: slices.Repeat([]int32{0, 1, 1}, count), Each: 3}
	copy(nodes.Vectors.Row(0), []float32{0.3, 0})
	copy(nodes.Vectors.Row(1), []float32{0, 0.6})
	sum, mean, g := make([]float32, 2), make([]float32, 2), collection.View{First: 1, End: count}
	New(nodes).Sum(sum, g)
	New(nodes).Mean(mean, g)
	if collectiontest.Distance(mean, []float32{0.1, 0.4}) > 1e-5 || math.Abs(float64(sum[1])/(count-1)-0.4) > 1e-5 {
		t.Errorf("the sum is %v and the mean %v", sum, mean)
	}
}

func TestHierarchicalFollowsTheTree(t *testing.T) {
	// The star 0 to 3 and the pair 4, 5 join next, and the root has them and the pair 6, 7.
	s, views := collectiontest.Build(t, collectiontest.Shape{{0, 1}, {0, 2}, {0, 3}, {0, 4}, {4, 5}, {6, 7}})
	got := make([]float32, 8)
	New(axes(s, 8, func(v int32) int { return int(v) })).Hierarchical(got, views[0])
	const inStar, inPair = 1 / (2 * math.Sqrt2 * math.Sqrt2), 1 / (math.Sqrt2 * math.Sqrt2 * math.Sqrt2)
	if want := []float32{inStar, inStar, inStar, inStar, inPair, inPair, 0.5, 0.5}; collectiontest.Distance(got, want) > 1e-6 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPoolingIgnoresNamesAndTheUnitOfWeights(t *testing.T) {
	const dim = 12
	rng, params := rand.New(rand.NewPCG(1, 2)), skipgram.Defaults()
	for trial := range 20 {
		shape := collectiontest.Grown(rng, 60, trial%2 == 0)
		s, views := collectiontest.Build(t, shape, shape.Renamed(rng))
		for v := int32(0); trial >= 10 && v < int32(s.Nodes()); v++ {
			for _, next := range s.From(v) {
				unit := map[bool]float64{true: 1e300, false: 3e-300}[v >= views[1].First && v < views[1].End]
				s.Weights = append(s.Weights, unit*float64(len(s.From(v))+len(s.From(next))))
			}
		}
		nodes := axes(s, dim, func(v int32) int { return len(s.From(v)) % dim })
		mean := make([]float32, dim)
		New(nodes).Mean(mean, views[0])
		matrix.SetLength(mean, 1)
		for name, embed := range map[string]func([]float32, collection.View){
			"hierarchical": New(nodes).Hierarchical, "virtual": NewVirtual(nodes, make([]int64, dim), params).Embed,
		} {
			a, b := make([]float32, dim), make([]float32, dim)
			embed(a, views[0])
			embed(b, views[1])
			if !(collectiontest.Distance(a, b) < 1e-5*matrix.Length(a)) {
				t.Errorf("trial %d: %s gives %v and %v", trial, name, a, b)
			}
			if matrix.SetLength(a, 1); collectiontest.Distance(a, mean) < 0.01 {
				t.Errorf("trial %d: %s points as the mean does", trial, name)
			}
		}
	}
}

// With vectors at right angles, skip-gram's loss is least where each product is ln(share of contexts / (k · share of noise))
// (Levy and Goldberg, NIPS 2014).
func TestVirtualNodeReachesTheLeastLoss(t *testing.T) {
	s, views := collectiontest.Build(t, collectiontest.Shape{{0, 1}, {0, 2}})
	params, got := skipgram.Defaults(), make([]float32, 2)
	params.Window, params.Negatives = 2, 1
	NewVirtual(axes(s, 2, func(v int32) int { return int(min(v, 1)) }), []int64{9, 9}, params).Embed(got, views[0])
	// Each node is the first context, which counts twice. Then each leaf passes on 1/2, and the hub 1/3 to each.
	hub, leaves := 2+1.0, 4+2.0/3
	want := []float32{float32(math.Log(2 * hub / (hub + leaves))), float32(math.Log(2 * leaves / (hub + leaves)))}
	if collectiontest.Distance(got, want) > 1e-3 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestGraphWithNoNodesGetsZero(t *testing.T) {
	nodes, g := Nodes{Vectors: matrix.New(1, 3), Each: 1}, collection.Whole(&graph.Graph{Offsets: []int64{0}})
	p := New(nodes)
	for _, embed := range []func([]float32, collection.View){p.Sum, p.Mean, p.Hierarchical, NewVirtual(nodes, []int64{1}, skipgram.Defaults()).Embed} {
		got := []float32{1, 2, 3}
		if embed(got, g); matrix.Length(got) != 0 {
			t.Errorf("got %v", got)
		}
	}
}
