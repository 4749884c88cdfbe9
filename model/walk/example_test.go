package walk_test

import (
	"context"
	"fmt"

	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/walk"
)

func ExampleWalker_Walks() {
	ctx := context.Background()
	g, _, _ := graph.Build(ctx, 3, []graph.Edges{{Src: []int32{0, 1}, Dst: []int32{1, 2}}}, graph.Params{Directed: true})
	params := walk.Defaults()
	params.Walks = 1
	walker, _ := walk.New(ctx, g, params)
	for batch := range walker.Walks(0, walker.Count()) {
		for i := range batch.Len() {
			fmt.Println(batch.Walk(i))
		}
	}
	// Unordered output:
	// [0 1 2]
	// [1 2]
	// [2]
}
