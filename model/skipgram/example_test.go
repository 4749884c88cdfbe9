package skipgram_test

import (
	"context"
	"fmt"

	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/skipgram"
	"github.com/walkbeam/walkbeam/model/walk"
)

func ExampleTrain() {
	var baskets walk.Batch
	for range 200 {
		baskets.Append([]int32{0, 1, 2})
		baskets.Append([]int32{3, 4, 5})
	}
	corpus := skipgram.Corpus{Counts: make([]int64, 6), Walks: func(yield func(*walk.Batch, error) bool) { yield(&baskets, nil) }}
	baskets.Count(corpus.Counts)
	params := skipgram.Defaults()
	params.Epochs = 20
	result, _ := skipgram.Train(context.Background(), corpus, params)
	v := result.Vectors
	fmt.Println(matrix.Cosine(v.Row(0), v.Row(1)) > matrix.Cosine(v.Row(0), v.Row(3)))
	// Output: true
}
