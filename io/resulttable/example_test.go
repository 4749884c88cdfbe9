package resulttable_test

import (
	"fmt"

	"github.com/walkbeam/walkbeam/io/resulttable"
	"github.com/walkbeam/walkbeam/model/ids"
)

func ExampleTable_Rows() {
	scores := append(resulttable.Nodes("id", ids.Strings("a", "b"), []int32{1}), resulttable.Floats("score", []float32{0.5}))
	fmt.Println(scores.Rows(), scores[0].Value(0), scores[1].Value(0))
	// Output: 1 b 0.5
}
