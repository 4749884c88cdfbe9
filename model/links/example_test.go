package links_test

import (
	"fmt"

	"github.com/walkbeam/walkbeam/model/links"
)

func ExampleArea() {
	area, _ := links.Area([]float64{0.9, 0.4}, []float64{0.5, 0.1})
	fmt.Println(area)
	// Output: 0.75
}
