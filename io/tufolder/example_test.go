package tufolder_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/walkbeam/walkbeam/io/source"
	"github.com/walkbeam/walkbeam/io/tufolder"
)

func ExampleFind() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	_ = os.WriteFile(filepath.Join(dir, "DS_A.txt"), []byte("1, 2\n2, 1\n"), 0o666)
	_ = os.WriteFile(filepath.Join(dir, "DS_graph_indicator.txt"), []byte("1\n1\n2\n"), 0o666)
	files, _ := source.Find(ctx, []string{dir})
	dataset, _ := tufolder.Find(files, true)
	nodes, owners, _ := dataset.Nodes(ctx)
	fmt.Println(nodes.Ints, owners.Ints)
	// Output: [1 2 3] [1 1 2]
}
