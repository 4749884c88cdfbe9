package graphtable_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/walkbeam/walkbeam/io/graphtable"
	"github.com/walkbeam/walkbeam/model/ids"
)

func ExampleMembers_Read() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "members.csv")
	_ = os.WriteFile(path, []byte("subgraph,node\nring,7\n"), 0o666)
	subgraphs, nodes, _ := graphtable.Members{Path: path, IDType: ids.Int64}.Read(ctx)
	fmt.Println(subgraphs.Text(0), nodes.Ints)
	// Output: ring [7]
}
