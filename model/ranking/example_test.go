package ranking_test

import (
	"fmt"

	"github.com/walkbeam/walkbeam/model/ranking"
)

func ExampleSummarize() {
	scores := ranking.Summarize([]float64{1, 2, 4, 4}, 100)
	fmt.Println(scores.MRR, scores.Hits3)
	// Output: 0.5 0.5
}
