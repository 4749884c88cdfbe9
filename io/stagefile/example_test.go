package stagefile_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/ids"
)

func ExampleReadGraph() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	g, _, _ := graph.Build(ctx, 3, []graph.Edges{{Src: []int32{0, 1}, Dst: []int32{1, 2}}}, graph.Params{})
	path := filepath.Join(dir, "graph.arrow")
	_, _ = stagefile.WriteGraph(ctx, path, stagefile.Graph{Graph: g, IDs: ids.Strings("a", "b", "c")})
	mapped, release, _ := stagefile.ReadGraph(ctx, path)
	defer release()
	fmt.Println(mapped.IDs.Text(1), mapped.From(1))
	// Output: b [0 2]
}
