package role

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/walkbeam/walkbeam/model/collection"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/internal/collectiontest"
	"github.com/walkbeam/walkbeam/model/pool"
	"github.com/walkbeam/walkbeam/model/skipgram"
	"github.com/walkbeam/walkbeam/model/walk"
)

func TestTrianglesMatchALookAtEveryTriple(t *testing.T) {
	const nodes = 30
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 10 {
		var edges graph.Edges
		var joined [nodes][nodes]bool
		for range 20 * (trial + 1) {
			a, b := rng.Int32N(nodes), rng.Int32N(nodes)
			edges.Src, edges.Dst, joined[a][b], joined[b][a] = append(edges.Src, a), append(edges.Dst, b), a != b, a != b
		}
		want := make([]int64, nodes)
		for a := range nodes {
			for b := range nodes {
				for c := range b {
					if joined[a][b] && joined[a][c] && joined[b][c] {
						want[a]++
					}
				}
			}
		}
		g, _, _ := graph.Build(t.Context(), nodes, []graph.Edges{edges}, graph.Params{Directed: trial%2 == 1})
		if got, err := countTriangles(t.Context(), g); err != nil || !slices.Equal(got, want) {
			t.Errorf("trial %d: got %v, want %v: %v", trial, got, want, err)
		}
	}
}

// sortedRoles returns the roles of a graph's nodes at one depth, in no relation to the nodes.
func sortedRoles(t *testing.T, s *collection.Set, g collection.View, depth int) []int64 {
	roles, err := Of(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	return slices.Sorted(slices.Values(roles[depth][g.First:g.End]))
}

func TestRolesFollowShapeAndLabelsButNotNames(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	shape := collectiontest.Grown(rng, 40, true)
	ring := collectiontest.Shape{{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 5}, {5, 0}}
	triangles := collectiontest.Shape{{0, 1}, {1, 2}, {2, 0}, {3, 4}, {4, 5}, {5, 3}}
	s, views := collectiontest.Build(t, shape, shape.Renamed(rng), ring, triangles, ring)
	same := func(a, b, depth int) bool {
		return slices.Equal(sortedRoles(t, s, views[a], depth), sortedRoles(t, s, views[b], depth))
	}
	if !same(0, 1, PerNode-1) {
		t.Error("renaming nodes changes their roles")
	}
	if !same(2, 3, depths-1) || same(2, 3, depths) {
		t.Error("a ring of six and two triangles must have the same coarse roles, and differ in the fine ones")
	}
	s.Labels = make([]int64, s.Nodes())
	if s.Labels[views[4].First] = 5; same(2, 4, 0) || len(slices.Compact(sortedRoles(t, s, views[4], 1))) != 3 {
		t.Error("one label on a ring must set its node and then its two neighbours apart")
	}
}

func TestPooledRolesTellKindsOfGraphsApart(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var shapes []collectiontest.Shape
	for i := range 60 {
		shapes = append(shapes, collectiontest.Grown(rng, 30+rng.Int64N(10), i%2 == 0))
	}
	sample, _ := collectiontest.Build(t, shapes[:30]...)
	params := skipgram.Defaults()
	params.Dim, params.Epochs = 32, 1
	m, _, err := Train(t.Context(), sample, walk.Params{Walks: 10, Length: 20, P: 1, Q: 1}, params)
	if err != nil {
		t.Fatal(err)
	}
	s, views := collectiontest.Build(t, shapes...) // Half of them are new to the model.
	nodes, err := m.Nodes(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	pooler := pool.New(nodes)
	for name, embed := range map[string]func([]float32, collection.View){
		"sum": pooler.Sum, "mean": pooler.Mean, "hierarchical": pooler.Hierarchical, "virtual": pool.NewVirtual(nodes, m.Counts, params).Embed,
	} {
		vectors := make([][]float32, len(views))
		for i, g := range views {
			vectors[i] = make([]float32, params.Dim)
			embed(vectors[i], g)
		}
		if got := collectiontest.Agreement(vectors, 2); got < 0.95 {
			t.Errorf("%s: %.2f of the graphs are nearest to one of their kind", name, got)
		}
	}
}
