package notice_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/walkbeam/walkbeam/pipelines"
	"github.com/walkbeam/walkbeam/pipelines/notice"
)

func ExampleTo() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "edges.csv")
	_ = os.WriteFile(path, []byte("src,dst\na,b\nb,\n"), 0o666)

	ctx := notice.To(context.Background(), func(text string) { fmt.Println(strings.Replace(text, path, "edges.csv", 1)) })
	var input pipelines.Edges
	input.Read.MaxBadRows = 1
	if _, err := pipelines.LoadGraph(ctx, []string{path}, input); err != nil {
		fmt.Println(err)
	}
	// Output: bad rows skipped: 1; the last was edges.csv, line 3, column "dst": the id is empty
}
