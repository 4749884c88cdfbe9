package needs_test

import (
	"fmt"

	"github.com/walkbeam/walkbeam/transforms/needs"
)

func ExampleTraining() {
	model := needs.Model{Size: needs.Size{Nodes: 1e6, IDBytes: 8e6}, Dim: 128, Sides: 2, Corpus: true}
	fmt.Println(needs.Training(model, 1) > 1<<30, needs.Training(model, 8) < 256<<20)
	// Output: true true
}
