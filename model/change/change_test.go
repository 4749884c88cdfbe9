package change

import (
	"math"
	"slices"
	"testing"

	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/ids"
)

// nodesOf returns a graph over the given ids, by their positions.
func nodesOf(t *testing.T, names ids.Column, edges graph.Edges, directed bool) (Nodes, *graph.Graph) {
	t.Helper()
	g, _, err := graph.Build(t.Context(), names.Len(), []graph.Edges{edges}, graph.Params{Directed: directed})
	if err != nil {
		t.Fatal(err)
	}
	sketches, err := SketchGraph(t.Context(), g, names)
	if err != nil {
		t.Fatal(err)
	}
	return Nodes{names, sketches}, g
}

func TestTheAmountIsTheShareOfEdgesThatChanged(t *testing.T) {
	const nodes, reach = 2000, 10
	var names ids.Column
	var before, after graph.Edges
	for v := range int32(nodes) {
		names.Ints = append(names.Ints, int64(v))
		for step := range int32(reach) { // A fifth of the steps differ.
			before.Src, before.Dst = append(before.Src, v), append(before.Dst, (v+1+step)%nodes)
			after.Src, after.Dst = append(after.Src, v), append(after.Dst, (v+3+step)%nodes)
		}
	}
	for _, directed := range []bool{false, true} {
		earlier, _ := nodesOf(t, names, before, directed)
		today, g := nodesOf(t, names.AsStrings(), after, directed)
		if got := Between(earlier, today, g).Amount; math.Abs(got-0.2) > 0.05 || Between(today, today, g).Amount > 1e-6 {
			t.Errorf("directed: %t: the amount is %.3f, want 0.2", directed, got)
		}
	}
}

func TestNewNodesInheritFromTheirNeighboursByWeight(t *testing.T) {
	earlier, _ := nodesOf(t, ids.Strings("gone", "b", "c"), graph.Edges{Src: []int32{1}, Dst: []int32{2}}, false)
	today, g := nodesOf(t, ids.Strings("a", "b", "c", "lonely"), graph.Edges{Src: []int32{0, 0, 1}, Dst: []int32{1, 2, 2}, Weights: []float64{1, 3, 64}}, false)
	c := Between(earlier, today, g)
	if want := []Heir{{1, 0, 0.25}, {1, 1, 1}, {2, 0, 0.75}, {2, 2, 1}}; !slices.Equal(c.Heirs, want) {
		t.Errorf("the heirs are %v, want %v", c.Heirs, want)
	}
	if c.Kept != 2 || c.New != 2 || c.Gone != 1 || c.Rates[0] != 1 || c.Rates[1] > 0.01 || c.Rates[3] != 0 {
		t.Errorf("%+v with the rates %v", c.Summary, c.Rates)
	}
}
