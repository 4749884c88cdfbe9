package knowledge_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/pipelines/runner"
	"github.com/walkbeam/walkbeam/transforms/edges"
	"github.com/walkbeam/walkbeam/transforms/knowledge"
)

func ExampleBuild() {
	beam.Init()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "edges.csv")
	_ = os.WriteFile(path, []byte("head,relation,tail\na,likes,b\na,owns,b\n"), 0o666)

	p, s := beam.NewPipelineWithRoot()
	shards := edges.ReadPaths(s, beam.Create(s, path), edges.Params{Options: edgetable.Options{Shape: edgetable.Triples}, Dir: dir + "/edges"})
	g := knowledge.Build(s, shards, edges.Building{Dir: dir + "/graph"})
	beam.ParDo0(s, func(g knowledge.Graph) { fmt.Println(g.Relations, "relations") }, g)
	if err := new(runner.Runner).Run(context.Background(), p); err != nil {
		fmt.Println(err)
	}
	// Output: 2 relations
}
