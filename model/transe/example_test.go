package transe_test

import (
	"context"
	"fmt"

	"github.com/walkbeam/walkbeam/model/ranking"
	"github.com/walkbeam/walkbeam/model/transe"
	"github.com/walkbeam/walkbeam/model/triples"
)

func ExampleTrain() {
	const paris, rome, france, italy = 0, 1, 2, 3
	const capitalOf = 0
	facts := transe.Facts{Entities: 4, Relations: 1, Triples: []triples.Triple{
		{Head: paris, Relation: capitalOf, Tail: france},
		{Head: rome, Relation: capitalOf, Tail: italy},
	}}
	ctx := context.Background()
	result, err := transe.Train(ctx, facts, transe.Defaults())
	if err != nil {
		panic(err)
	}
	ranks, err := ranking.Rank(ctx, result.Model, facts.Triples, ranking.Known{})
	if err != nil {
		panic(err)
	}
	fmt.Println(ranks.RawRanks)
	// Output: [1 1 1 1]
}
