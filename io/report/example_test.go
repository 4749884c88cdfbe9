package report_test

import (
	"fmt"
	"strings"

	"github.com/walkbeam/walkbeam/io/report"
)

func ExamplePage_Write() {
	var html strings.Builder
	_ = (&report.Page{Title: "R&D"}).Write(&html)
	fmt.Println(strings.Contains(html.String(), "R&amp;D"))
	// Output: true
}
