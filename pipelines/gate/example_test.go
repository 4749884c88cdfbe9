package gate_test

import (
	"fmt"

	"github.com/walkbeam/walkbeam/pipelines/gate"
)

func ExampleMinimums_Check() {
	fmt.Println(gate.Minimums{"nodes": 1000}.Check(map[string]float64{"nodes": 12}))
	// Output: nodes is 12, below the minimum of 1000
}
