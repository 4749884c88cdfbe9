package lookup_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/walkbeam/walkbeam/io/lookup"
)

func ExampleRead() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "labels.csv")
	_ = os.WriteFile(path, []byte("Topic,ID\nsport,7\n"), 0o666)
	columns, _ := lookup.Read(ctx, path, lookup.Named("id"), lookup.Named("label", "topic"))
	fmt.Println(columns[0].Text(0), columns[1].Text(0))
	// Output: 7 sport
}
