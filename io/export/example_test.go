package export_test

import (
	"fmt"

	"github.com/walkbeam/walkbeam/io/export"
)

func ExampleFiles() {
	format, _ := export.Choose("", "vectors.npy")
	fmt.Println(export.Files(format, "vectors.npy")[0])
	// Output: vectors.npy
}
