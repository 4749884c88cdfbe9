package role_test

import (
	"context"
	"fmt"

	"github.com/walkbeam/walkbeam/model/collection"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/role"
)

func ExampleOf() {
	ctx := context.Background()
	g, _, _ := graph.Build(ctx, 3, []graph.Edges{{Src: []int32{0, 1}, Dst: []int32{1, 2}}}, graph.Params{})
	roles, _ := role.Of(ctx, &collection.Set{Graph: g})
	last := roles[role.PerNode-1]
	fmt.Println(last[0] == last[2], last[0] == last[1]) // The two ends of a path are alike.
	// Output: true false
}
