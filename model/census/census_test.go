package census

import (
	"reflect"
	"slices"
	"testing"

	"github.com/walkbeam/walkbeam/model/graph"
)

func TestAStarAPairALoopAndALoneNode(t *testing.T) {
	rows := graph.Edges{Src: []int32{4, 4, 4, 4, 6, 7}, Dst: []int32{0, 1, 2, 3, 5, 7}}
	for directed, want := range map[bool]Census{
		false: {4, 5, 1, 0, 1, []Bin{{0, 0, 1}, {1, 1, 7}, {2, 3, 0}, {4, 7, 1}}},
		true:  {4, 5, 1, 5, 1, []Bin{{0, 0, 6}, {1, 1, 2}, {2, 3, 0}, {4, 7, 1}}},
	} {
		g, _, err := graph.Build(t.Context(), 9, []graph.Edges{rows}, graph.Params{Directed: directed})
		if err != nil {
			t.Fatal(err)
		}
		if got := Take(g); !reflect.DeepEqual(got, want) {
			t.Errorf("directed: %t: %+v, want %+v", directed, got, want)
		}
		if hubs, want := Hubs(g, 2), map[bool][]int32{false: {4, 0}, true: {4, 6}}[directed]; !slices.Equal(hubs, want) {
			t.Errorf("directed: %t: the hubs are %v, want %v", directed, hubs, want)
		}
	}
}
