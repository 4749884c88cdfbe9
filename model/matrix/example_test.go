package matrix_test

import (
	"fmt"

	"github.com/walkbeam/walkbeam/model/matrix"
)

func ExampleMatrix_Normalized() {
	vectors := matrix.New(1, 2)
	for i, row := range [][]float32{{3, 4}} {
		copy(vectors.Row(i), row)
	}
	fmt.Println(vectors.Normalized().Row(0))
	// Output: [0.6 0.8]
}
