package counttable_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/walkbeam/walkbeam/io/counttable"
)

func ExampleIs() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "edges.csv")
	_ = os.WriteFile(path, []byte("src,dst\na,b\nb,c\n"), 0o666)
	fmt.Println(counttable.Is(ctx, path))
	// Output: false
}
