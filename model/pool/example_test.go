package pool_test

import (
	"context"
	"fmt"

	"github.com/walkbeam/walkbeam/model/collection"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/pool"
)

func ExamplePooler_Sum() {
	ctx := context.Background()
	g, _, _ := graph.Build(ctx, 3, []graph.Edges{{Src: []int32{0, 1}, Dst: []int32{1, 2}}}, graph.Params{})
	vectors := matrix.New(3, 2)
	for i, row := range [][]float32{{1, 0}, {0, 1}, {2, 2}} {
		copy(vectors.Row(i), row)
	}
	sum := make([]float32, 2)
	pool.New(pool.Nodes{Vectors: vectors, Rows: matrix.Every(3), Each: 1}).Sum(sum, collection.Whole(g))
	fmt.Println(sum)
	// Output: [3 3]
}
