package cluster

import (
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/matrix"
)

func TestKMeansFindsPlantedDirectionsOnAnyThreads(t *testing.T) {
	sizes, rng := []int{900, 400, 200, 90, 30}, rand.New(rand.NewPCG(1, 2))
	vectors, truth := matrix.New(1620, 12), []int32{}
	for group, size := range sizes {
		for range size {
			row := vectors.Row(len(truth))
			for j := range row {
				row[j] = float32(0.05 * rng.NormFloat64())
			}
			row[group]++
			matrix.SetLength(row, math.Exp(2*rng.NormFloat64()))
			truth = append(truth, int32(group))
		}
	}
	fit := func(threads int) Assignment {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		a, _ := KMeans(t.Context(), vectors, matrix.Every(len(truth)), len(sizes), 1)
		return a
	}
	a := fit(1)
	if !slices.Equal(a.Clusters, truth) || !slices.Equal(a.Sizes, sizes) || slices.Max(a.Distances) > 0.4 {
		t.Error(a.Sizes, slices.Max(a.Distances))
	}
	if !reflect.DeepEqual(a, fit(6)) {
		t.Error("the threads changed the result")
	}
}

func TestEqualVectorsMakeFewerClusters(t *testing.T) {
	vectors := matrix.New(5, 2)
	for i := range 5 {
		vectors.Row(i)[i%2] = 1
	}
	if a, err := KMeans(t.Context(), vectors, matrix.Every(5), 9, 1); err != nil ||
		!slices.Equal(a.Clusters, []int32{0, 1, 0, 1, 0}) || len(a.Sizes) != 2 {
		t.Error(a, err)
	}
}

func TestModularityByHand(t *testing.T) {
	triangles := graph.Edges{Src: []int32{0, 1, 2, 3, 4, 5, 2}, Dst: []int32{1, 2, 0, 4, 5, 3, 3}}
	heavy := triangles
	heavy.Weights = slices.Repeat([]float64{1e308}, 7)
	for name, c := range map[string]struct {
		edges    graph.Edges
		directed bool
		clusters []int32
		want     float64
	}{
		"two joined triangles": {triangles, false, []int32{0, 0, 0, 1, 1, 1}, 5.0 / 14},
		"huge weights":         {heavy, false, []int32{0, 0, 0, 1, 1, 1}, 5.0 / 14},
		"one cluster":          {triangles, false, make([]int32, 6), 0},
		"one left out":         {triangles, false, []int32{0, 0, 0, -1, -1, -1}, 3.0/7 - 1.0/4},
		"directed":             {triangles, true, []int32{0, 0, 0, 1, 1, 1}, 6.0/7 - 24.0/49},
		"a loop":               {graph.Edges{Src: []int32{0, 1}, Dst: []int32{0, 2}}, false, []int32{0, 1, 1}, 0.5},
	} {
		g, _, _ := graph.Build(t.Context(), len(c.clusters), []graph.Edges{c.edges}, graph.Params{Directed: c.directed})
		if got := Modularity(g, c.clusters, 2); math.Abs(got-c.want) > 1e-12 {
			t.Errorf("%s: %g, want %g", name, got, c.want)
		}
	}
}
