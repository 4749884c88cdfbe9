// Package collectiontest makes sets of graphs for tests.
package collectiontest

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/walkbeam/walkbeam/model/collection"
	"github.com/walkbeam/walkbeam/model/graph"
)

// Shape is the edges of one graph.
type Shape [][2]int64

// Renamed returns the same graph with its nodes in another order.
func (s Shape) Renamed(rng *rand.Rand) (renamed Shape) {
	names := rng.Perm(2*len(s) + 1)
	for _, edge := range s {
		renamed = append(renamed, [2]int64{int64(names[edge[0]]), int64(names[edge[1]])})
	}
	return renamed
}

// Grown returns a random connected graph with two edges for each new node. The second closes a triangle
// if clustered, and otherwise leads anywhere.
func Grown(rng *rand.Rand, nodes int64, clustered bool) Shape {
	s := Shape{{0, 1}}
	for v := int64(2); v < nodes; v++ {
		ends := s[rng.IntN(len(s))]
		if !clustered {
			ends[1] = rng.Int64N(v)
		}
		s = append(s, [2]int64{v, ends[0]}, [2]int64{v, ends[1]})
	}
	return s
}

// Build returns a set of undirected graphs, and the view of each in the order given.
func Build(t testing.TB, shapes ...Shape) (*collection.Set, []collection.View) {
	var e collection.Edges
	for i, shape := range shapes {
		for _, edge := range shape {
			e.Graphs.Ints = append(e.Graphs.Ints, int64(i))
			e.Src.Ints, e.Dst.Ints = append(e.Src.Ints, edge[0]), append(e.Dst.Ints, edge[1])
		}
	}
	s, _, err := collection.Build(t.Context(), []collection.Edges{e}, nil, graph.Params{})
	if err != nil {
		t.Fatal(err)
	}
	views := make([]collection.View, len(shapes))
	for i, number := range s.IDs.Ints {
		views[number] = s.At(i)
	}
	return s, views
}

// Distance returns the Euclidean distance between two vectors.
func Distance(a, b []float32) float64 {
	var squares float64
	for i := range a {
		squares += float64(a[i]-b[i]) * float64(a[i]-b[i])
	}
	return math.Sqrt(squares)
}

// Agreement returns the share of vectors whose nearest other is of their kind. Vector i is of kind i%kinds.
func Agreement(vectors [][]float32, kinds int) (share float64) {
	for i, vector := range vectors {
		nearest := (i + 1) % len(vectors)
		for k, other := range vectors {
			if k != i && Distance(vector, other) < Distance(vector, vectors[nearest]) {
				nearest = k
			}
		}
		if nearest%kinds == i%kinds {
			share += 1 / float64(len(vectors))
		}
	}
	return share
}
