package layout_test

import (
	"context"
	"fmt"

	"github.com/walkbeam/walkbeam/model/layout"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/nearest"
)

func ExamplePlace() {
	ctx := context.Background()
	vectors := matrix.New(4, 2)
	for i, row := range [][]float32{{1, 0}, {0, 1}, {0.8, 0.6}, {0.6, 0.8}} {
		copy(vectors.Row(i), row)
	}
	rows := matrix.Every(4)
	neighbors, _ := nearest.New(vectors, rows, matrix.Dot).Others(ctx, rows, 2, nil)
	points, _ := layout.Place(ctx, vectors, neighbors, 1)
	fmt.Println(len(points))
	// Output: 4
}
