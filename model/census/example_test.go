package census_test

import (
	"context"
	"fmt"

	"github.com/walkbeam/walkbeam/model/census"
	"github.com/walkbeam/walkbeam/model/graph"
)

func ExampleTake() {
	ctx := context.Background()
	// Two triangles.
	ends := graph.Edges{Src: []int32{0, 1, 2, 3, 4, 5}, Dst: []int32{1, 2, 0, 4, 5, 3}}
	g, _, _ := graph.Build(ctx, 6, []graph.Edges{ends}, graph.Params{})
	found := census.Take(g)
	fmt.Println(found.Components, found.LargestComponent)
	// Output: 2 3
}
