package fault_test

import (
	"fmt"

	"github.com/walkbeam/walkbeam/io/fault"
)

func ExampleKindOf() {
	err := fmt.Errorf("reading: %w", fault.BadData.Errorf("no column %q", "src"))
	fmt.Println(fault.KindOf(err))
	// Output: bad-data
}
