package nearest_test

import (
	"context"
	"fmt"

	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/nearest"
)

func ExampleIndex_Others() {
	vectors := matrix.New(3, 2)
	for i, row := range [][]float32{{1, 0}, {0, 1}, {0.8, 0.6}} {
		copy(vectors.Row(i), row)
	}
	index := nearest.New(vectors, matrix.Every(3), matrix.Dot)
	hits, _ := index.Others(context.Background(), []int32{0}, 1, nil)
	fmt.Printf("%d %.1f\n", hits[0][0].Row, hits[0][0].Score)
	// Output: 2 0.8
}
