package stagefile

import (
	"path/filepath"
	"testing"

	"github.com/walkbeam/walkbeam/model/collection"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/ids"
)

// A shard can happen to get only the graphs of empty files.
func TestSetOfGraphsWithNoNodes(t *testing.T) {
	for _, nodes := range []ids.Column{{}, ids.Strings()} {
		members := []collection.Members{{Graphs: ids.Strings("a", "b")}, {Nodes: nodes}}
		set, _, err := collection.Build(t.Context(), []collection.Edges{{Weights: []float64{}}}, members, graph.Params{})
		if err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(t.TempDir(), "set.arrow")
		if err := WriteSet(t.Context(), path, set); err != nil {
			t.Fatal(err)
		}
		got, release, err := ReadSet(t.Context(), path)
		if err != nil {
			t.Fatal(err)
		}
		if got.Len() != 2 || got.At(1).Nodes() != 0 || got.At(1).Arcs() != 0 {
			t.Errorf("got %+v", got)
		}
		release()
	}
}
