package triples_test

import (
	"context"
	"fmt"

	"github.com/walkbeam/walkbeam/model/triples"
)

func ExampleDistinct() {
	list, _ := triples.Distinct(context.Background(), triples.Zip([]int32{1, 0, 1}, []int32{0, 0, 0}, []int32{2, 1, 2}))
	fmt.Println(list)
	// Output: [{0 0 1} {1 0 2}]
}
