package patterns_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/model/anonymous"
	"github.com/walkbeam/walkbeam/pipelines/runner"
	"github.com/walkbeam/walkbeam/transforms/edges"
	"github.com/walkbeam/walkbeam/transforms/graphs"
	"github.com/walkbeam/walkbeam/transforms/patterns"
)

func ExampleCount() {
	beam.Init()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "edges.csv")
	_ = os.WriteFile(path, []byte("graph,src,dst\n1,a,b\n2,a,b\n2,b,c\n"), 0o666)

	p, s := beam.NewPipelineWithRoot()
	shards := edges.ReadPaths(s, beam.Create(s, path), edges.Params{Options: edgetable.Options{Shape: edgetable.Graphs}, Dir: dir + "/edges"})
	all := graphs.Build(s, graphs.FromEdges(s, shards), graphs.Params{Dir: dir + "/graphs"})
	parts := patterns.Count(s, all, patterns.Params{Walks: anonymous.Defaults(), Work: dir + "/tallies", Dir: dir + "/counts"})
	beam.ParDo0(s, func(part graphs.Part) { fmt.Println(part.Enumerated, "graphs were counted exactly") }, parts)
	if err := new(runner.Runner).Run(context.Background(), p); err != nil {
		fmt.Println(err)
	}
	// Output: 2 graphs were counted exactly
}
