package training_test

import (
	"fmt"

	"github.com/walkbeam/walkbeam/model/partition"
	"github.com/walkbeam/walkbeam/model/training"
)

func ExampleShape_Round() {
	shape := training.Shape{Layout: partition.Layout{Nodes: 1000, Count: 3}, Sides: 2}
	for _, bucket := range shape.Round(0) {
		fmt.Println(bucket.Partitions())
	}
	// Output:
	// [0 0]
	// [1 2]
	// [2 1]
}
