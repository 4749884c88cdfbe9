package change_test

import (
	"fmt"

	"github.com/walkbeam/walkbeam/model/change"
	"github.com/walkbeam/walkbeam/model/ids"
)

func ExampleBetween() {
	c := change.Between(change.Nodes{IDs: ids.Strings("a", "b")}, change.Nodes{IDs: ids.Strings("b", "c", "d")}, nil)
	fmt.Println(c.Kept, c.New, c.Gone, c.Heirs)
	// Output: 1 2 1 [{1 0 1}]
}
