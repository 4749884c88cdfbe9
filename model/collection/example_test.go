package collection_test

import (
	"context"
	"fmt"

	"github.com/walkbeam/walkbeam/model/collection"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/ids"
)

func ExampleBuild() {
	ctx := context.Background()
	rows := collection.Edges{
		Graphs: ids.Strings("pair", "path", "path", "twin", "twin"),
		Src:    ids.Strings("a", "a", "b", "x", "y"),
		Dst:    ids.Strings("b", "b", "c", "y", "z"),
	}
	set, _, _ := collection.Build(ctx, []collection.Edges{rows}, nil, graph.Params{})
	for i := range set.Len() {
		fmt.Println(set.IDs.Text(i), set.At(i).Nodes())
	}
	// Unordered output:
	// pair 2
	// path 3
	// twin 3
}
