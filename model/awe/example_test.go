package awe_test

import (
	"context"
	"fmt"

	"github.com/walkbeam/walkbeam/model/awe"
	"github.com/walkbeam/walkbeam/model/collection"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/skipgram"
)

func ExampleTrain() {
	ctx := context.Background()
	rows := collection.Edges{
		Graphs: ids.Strings("pair", "path", "path", "twin", "twin"),
		Src:    ids.Strings("a", "a", "b", "x", "y"),
		Dst:    ids.Strings("b", "b", "c", "y", "z"),
	}
	set, _, _ := collection.Build(ctx, []collection.Edges{rows}, nil, graph.Params{})
	params := awe.Params{Length: 4, Params: skipgram.Defaults()}
	model, _, _ := awe.Train(ctx, set, params)
	vector := make([]float32, params.Dim)
	err := awe.NewEmbedder(model, params).Embed(ctx, vector, set.At(0))
	fmt.Println(len(model.Counts), "patterns;", matrix.IsZero(vector), err)
	// Output: 15 patterns; false <nil>
}
