package vocabulary_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/model/walk"
	"github.com/walkbeam/walkbeam/pipelines/runner"
	"github.com/walkbeam/walkbeam/transforms/adjacency"
	"github.com/walkbeam/walkbeam/transforms/edges"
	"github.com/walkbeam/walkbeam/transforms/vocabulary"
	"github.com/walkbeam/walkbeam/transforms/walks"
)

func ExampleCount() {
	beam.Init()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "edges.csv")
	_ = os.WriteFile(path, []byte("src,dst\na,b\nb,c\n"), 0o666)

	p, s := beam.NewPipelineWithRoot()
	shards := edges.ReadPaths(s, beam.Create(s, path), edges.Params{Dir: dir + "/edges"})
	g := adjacency.Build(s, shards, adjacency.Params{Building: edges.Building{Dir: dir + "/graph"}})
	splits := walks.Generate(s, g, walks.Params{Walk: walk.Defaults(), Dir: dir + "/walks"})
	counted := vocabulary.Count(s, splits, vocabulary.Params{Dir: dir + "/vocabulary"})
	beam.ParDo0(s, func(c vocabulary.Corpus) { fmt.Println(c.Nodes, "ids in", c.Rows.Used, "walks") }, counted)
	if err := new(runner.Runner).Run(context.Background(), p); err != nil {
		fmt.Println(err)
	}
	// Output: 3 ids in 30 walks
}
