package partition_test

import (
	"fmt"

	"github.com/walkbeam/walkbeam/model/partition"
)

func ExampleLayout_Place() {
	layout := partition.Layout{Nodes: 1000, Count: 4}
	part, row := layout.Place(42)
	fmt.Println(layout.Rows(), row, layout.Node(part, row))
	// Output: 250 10 42
}
