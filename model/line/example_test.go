package line_test

import (
	"context"
	"fmt"

	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/line"
	"github.com/walkbeam/walkbeam/model/matrix"
)

func ExampleTrain() {
	ctx := context.Background()
	triangles := graph.Edges{Src: []int32{0, 1, 2, 3, 4, 5}, Dst: []int32{1, 2, 0, 4, 5, 3}}
	g, _, err := graph.Build(ctx, 6, []graph.Edges{triangles}, graph.Params{})
	if err != nil {
		panic(err)
	}
	result, err := line.Train(ctx, g, line.Defaults())
	if err != nil {
		panic(err)
	}

	var panel matrix.Panel
	panel.Load(result.Vectors)
	fromFirst := panel.Compare(matrix.SquaredL2, result.Vectors.Slice(0, 1), matrix.Matrix{}).Row(0)
	fmt.Println("node 0 is nearer to 1 than to 4:", fromFirst[1] < fromFirst[4])
	// Output: node 0 is nearer to 1 than to 4: true
}
