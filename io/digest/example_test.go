package digest_test

import (
	"fmt"

	"github.com/walkbeam/walkbeam/io/digest"
)

func ExampleAdd() {
	a, b := digest.New(), digest.New()
	digest.Add(a, []int64{1, 2})
	digest.Add(b, []int64{1})
	digest.Add(b, []int64{2})
	fmt.Println(a.String() == b.String()) // Lengths count too.
	// Output: false
}
