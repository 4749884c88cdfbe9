package classify_test

import (
	"context"
	"fmt"

	"github.com/walkbeam/walkbeam/model/classify"
	"github.com/walkbeam/walkbeam/model/matrix"
)

func ExampleFitLogistic() {
	vectors := matrix.New(4, 2)
	for i, row := range [][]float32{{2, 0}, {1, 0}, {0, 1}, {0, 2}} {
		copy(vectors.Row(i), row)
	}
	model, _ := classify.FitLogistic(context.Background(), vectors, 2, func(row, label int) bool { return row/2 == label })
	fmt.Println(model.Guess(vectors.Slice(3, 4), false)[0][0].Class)
	// Output: 1
}
