package graphvectors_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/model/skipgram"
	"github.com/walkbeam/walkbeam/model/walk"
	"github.com/walkbeam/walkbeam/pipelines/runner"
	"github.com/walkbeam/walkbeam/transforms/edges"
	"github.com/walkbeam/walkbeam/transforms/graphs"
	"github.com/walkbeam/walkbeam/transforms/graphvectors"
)

func ExampleTrainRoles() {
	beam.Init()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "edges.csv")
	_ = os.WriteFile(path, []byte("graph,src,dst\n1,a,b\n2,a,b\n2,b,c\n"), 0o666)

	p, s := beam.NewPipelineWithRoot()
	shards := edges.ReadPaths(s, beam.Create(s, path), edges.Params{Options: edgetable.Options{Shape: edgetable.Graphs}, Dir: dir + "/edges"})
	all := graphs.Build(s, graphs.FromEdges(s, shards), graphs.Params{Dir: dir + "/graphs"})
	model := graphvectors.TrainRoles(s, all, graphvectors.RoleParams{Walk: walk.Defaults(), SkipGram: skipgram.Defaults(), Dir: dir + "/model"})
	parts := graphvectors.Write(s, model, graphvectors.WriteParams{Pooling: graphvectors.Mean, Dir: dir + "/embeddings"})
	beam.ParDo0(s, func(part graphvectors.Part) { fmt.Println(part.To-part.From, "rows") }, parts)
	if err := new(runner.Runner).Run(context.Background(), p); err != nil {
		fmt.Println(err)
	}
	// Output: 2 rows
}
