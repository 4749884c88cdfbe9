package edgegraph_test

import (
	"context"
	"fmt"

	"github.com/walkbeam/walkbeam/io/edgegraph"
	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/ids"
)

func ExampleBuild() {
	rows := edgegraph.Rows{Chunks: []edgetable.Rows{{Src: ids.Strings("a", "b", "b"), Dst: ids.Strings("b", "a", "c")}}}
	_, facts, _ := edgegraph.Build(context.Background(), rows, graph.Params{})
	fmt.Println(facts.Nodes, facts.Edges, facts.Rows.Repeats)
	// Output: 3 2 1
}
