package graph_test

import (
	"context"
	"fmt"

	"github.com/walkbeam/walkbeam/model/graph"
)

func ExampleBuild() {
	ctx := context.Background()
	g, _, _ := graph.Build(ctx, 3, []graph.Edges{{Src: []int32{0, 1}, Dst: []int32{1, 2}}}, graph.Params{})
	fmt.Println(g.From(1))
	// Output: [0 2]
}
