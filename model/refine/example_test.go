package refine_test

import (
	"context"
	"fmt"

	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/refine"
)

func ExampleRefine() {
	ctx := context.Background()
	g, _, _ := graph.Build(ctx, 3, []graph.Edges{{Src: []int32{0, 1}, Dst: []int32{1, 2}}}, graph.Params{})
	vectors := matrix.New(3, 2)
	for i, row := range [][]float32{{1, 0}, {0, 1}, {0, 0}} {
		copy(vectors.Row(i), row)
	}
	refined, _ := refine.Refine(ctx, g, vectors)
	fmt.Printf("%.1f %.1f\n", matrix.Length(refined.Row(0)), matrix.Length(refined.Row(2)))
	// Output: 1.5 0.0
}
