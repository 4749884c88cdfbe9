package anonymous_test

import (
	"context"
	"fmt"
	"log"

	"github.com/walkbeam/walkbeam/model/anonymous"
	"github.com/walkbeam/walkbeam/model/collection"
	"github.com/walkbeam/walkbeam/model/graph"
)

func Example() {
	ctx := context.Background()
	path, _, err := graph.Build(ctx, 3, []graph.Edges{{Src: []int32{0, 1}, Dst: []int32{1, 2}}}, graph.Params{})
	if err != nil {
		log.Fatal(err)
	}
	params := anonymous.Defaults()
	params.Length = 3
	tally, err := anonymous.NewCounter(params).Count(ctx, collection.Whole(path))
	if err != nil {
		log.Fatal(err)
	}
	for pattern := range tally.Values {
		fmt.Printf("%s %.2f\n", anonymous.Name(params.Length, pattern), tally.Probability(pattern, params.Samples()))
	}
	// Output:
	// 1-1-1 0.00
	// 1-1-2 0.00
	// 1-2-1 0.67
	// 1-2-2 0.00
	// 1-2-3 0.33
}
