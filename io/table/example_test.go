package table_test

import (
	"fmt"

	"github.com/walkbeam/walkbeam/io/table"
)

func ExampleParseCondition() {
	c, _ := table.ParseCondition("day >= 2027-01-01")
	fmt.Println(c.Column, c.Operator, c.Literal)
	// Output: day >= 2027-01-01
}
