package graphs_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/pipelines/runner"
	"github.com/walkbeam/walkbeam/transforms/edges"
	"github.com/walkbeam/walkbeam/transforms/graphs"
)

func ExampleBuild() {
	beam.Init()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "edges.csv")
	_ = os.WriteFile(path, []byte("graph,src,dst\n1,a,b\n2,a,b\n2,b,c\n"), 0o666)

	p, s := beam.NewPipelineWithRoot()
	shards := edges.ReadPaths(s, beam.Create(s, path), edges.Params{Options: edgetable.Options{Shape: edgetable.Graphs}, Dir: dir + "/edges"})
	all := graphs.Build(s, graphs.FromEdges(s, shards), graphs.Params{Dir: dir + "/graphs"})
	beam.ParDo0(s, func(c graphs.Collection) { fmt.Println(c.Graphs, "graphs with", c.Nodes, "nodes") }, all)
	if err := new(runner.Runner).Run(context.Background(), p); err != nil {
		fmt.Println(err)
	}
	// Output: 2 graphs with 5 nodes
}
