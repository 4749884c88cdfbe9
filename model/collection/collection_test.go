package collection

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/ids"
)

func ints(values ...int64) ids.Column { return ids.Column{Ints: values} }

// listing describes each graph by its id, as "a>b c", where c has no arc.
func listing(s *Set) map[string]string {
	graphs := map[string]string{}
	for i := range s.Len() {
		var words []string
		for g, v := s.At(i), s.At(i).First; v < g.End; v++ {
			if len(g.From(v)) == 0 {
				words = append(words, s.NodeIDs.Text(int(v)))
			}
			for k, next := range g.From(v) {
				word := s.NodeIDs.Text(int(v)) + ">" + s.NodeIDs.Text(int(next))
				if g.Weighted() {
					word += fmt.Sprint(":", g.WeightsFrom(v)[k])
				}
				if next < g.First || next >= g.End {
					word += " outside"
				}
				words = append(words, word)
			}
		}
		graphs[s.IDs.Text(i)] = strings.Join(words, " ")
	}
	return graphs
}

func TestBuildKeepsGraphsApart(t *testing.T) {
	edges := []Edges{
		{Graphs: ids.Strings("x", "y"), Src: ids.Strings("a", "a"), Dst: ids.Strings("b", "c")},
		{Graphs: ids.Strings("x", "x"), Src: ids.Strings("a", "b"), Dst: ids.Strings("b", "c")},
	}
	members := []Members{{ids.Strings("y", "y"), ids.Strings("a", "z")}, {Graphs: ids.Strings("none")}}
	s, tally, err := Build(t.Context(), edges, members, graph.Params{Directed: true})
	want := map[string]string{"x": "a>b b>c c", "y": "a>c c z", "none": ""}
	if got := listing(s); err != nil || !reflect.DeepEqual(got, want) || tally != (graph.Tally{Edges: 3, Repeats: 1}) {
		t.Errorf("got %q and %+v: %v", got, tally, err)
	}
}

func randomEdges(rng *rand.Rand, keep func(graph int64) bool) (e Edges) {
	for range 3000 {
		if owner, src, dst := rng.Int64N(100), rng.Int64N(12), rng.Int64N(12); keep(owner) {
			e.Graphs.Ints, e.Src.Ints, e.Dst.Ints = append(e.Graphs.Ints, owner), append(e.Src.Ints, src), append(e.Dst.Ints, dst)
		}
	}
	return e
}

func TestSharingGraphsOutChangesNeitherFingerprintNorSample(t *testing.T) {
	build := func(seed uint64, keep func(int64) bool) *Set {
		s, _, err := Build(t.Context(), []Edges{randomEdges(rand.New(rand.NewPCG(seed, 2)), keep)}, nil, graph.Params{})
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	low := func(id int64) bool { c := ints(id); return c.Hash(0) < 1<<63 }
	all, first, second := build(1, func(int64) bool { return true }), build(1, low), build(1, func(id int64) bool { return !low(id) })
	if all.Fingerprint() != first.Fingerprint()+second.Fingerprint() || first.Fingerprint() == build(2, low).Fingerprint() {
		t.Error("the fingerprints do not follow the graphs")
	}
	var sample Sample
	sample.Add(first)
	sample.Add(second)
	if !reflect.DeepEqual(sample.Graph, all.Graph) || !slices.Equal(sample.Starts, all.Starts) || first.Len() < 30 || second.Len() < 30 {
		t.Errorf("the sample of %d and %d graphs differs from the whole", first.Len(), second.Len())
	}
}

func weightedPath(t *testing.T) *graph.Graph {
	edges := graph.Edges{Src: []int32{0, 1, 2}, Dst: []int32{1, 2, 3}, Weights: []float64{2, 4, 6}}
	g, _, err := graph.Build(t.Context(), 5, []graph.Edges{edges}, graph.Params{})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestInduceKeepsTheEdgesWithinEachSubgraph(t *testing.T) {
	index, _ := ids.IndexOf(ints(10, 20, 30, 40, 50))
	members := Members{ints(1, 1, 1, 2, 2, 2, 2), ints(40, 20, 10, 30, 20, 40, 20)}
	s, err := Induce(t.Context(), weightedPath(t), index, []Members{members})
	want := map[string]string{"1": "10>20:2 20>10:2 40", "2": "20>30:4 30>20:4 30>40:6 40>30:6"}
	if got := listing(s); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %q: %v", got, err)
	}
	members.Nodes.Ints[3] = 31
	if _, err := Induce(t.Context(), weightedPath(t), index, []Members{members}); fmt.Sprint(err) != `node "31" of "2" is not in the graph` {
		t.Errorf("got %v", err)
	}
}

func TestVirtualEdgesWeighAsTheMeanArc(t *testing.T) {
	g, err := WithVirtualNodes(t.Context(), weightedPath(t), [][]int32{{0, 1}, {4}})
	if err != nil || g.Directed {
		t.Fatal(err)
	}
	got := listing(&Set{Graph: g, IDs: ints(1), Starts: []int64{0, 7}, NodeIDs: ints(0, 1, 2, 3, 4, 5, 6)})["1"]
	if want := "0>1:2 0>5:2 1>0:2 1>2:4 1>5:3 2>1:4 2>3:6 3>2:6 4>6:4 5>0:2 5>1:3 6>4:4"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestLabels(t *testing.T) {
	s, _, _ := Build(t.Context(), []Edges{{Graphs: ints(1, 2), Src: ints(7, 7), Dst: ints(8, 9)}}, nil, graph.Params{})
	anywhere, err := NewLabels(ids.Column{}, ids.Strings("7", "8", "7"), ids.Strings("C", "O", "C"))
	if missing := anywhere.Apply(s, 0, 2); err != nil || missing != 1 || s.Labels[0] != s.Labels[2] || s.Labels[0] == 0 {
		t.Errorf("%d nodes have no label, among %v: %v", missing, s.Labels, err)
	}
	byGraph, err := NewLabels(ints(1, 2), ints(7, 7), ids.Strings("C", "N"))
	if missing := byGraph.Apply(s, 0, 2); err != nil || missing != 2 || s.Labels[0] == s.Labels[2] {
		t.Errorf("%d nodes have no label, among %v: %v", missing, s.Labels, err)
	}
	if _, err := NewLabels(ids.Column{}, ints(7, 7), ids.Strings("C", "N")); !strings.Contains(fmt.Sprint(err), `"C" and "N"`) {
		t.Errorf("two labels for a node give %v", err)
	}
}
