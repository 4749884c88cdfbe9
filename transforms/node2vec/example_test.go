package node2vec_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/pipelines/runner"
	"github.com/walkbeam/walkbeam/transforms/edges"
	"github.com/walkbeam/walkbeam/transforms/node2vec"
	"github.com/walkbeam/walkbeam/transforms/vectors"
)

func ExampleEmbed() {
	beam.Init()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "edges.csv")
	_ = os.WriteFile(path, []byte("src,dst\na,b\nb,c\n"), 0o666)

	p, s := beam.NewPipelineWithRoot()
	shards := edges.ReadPaths(s, beam.Create(s, path), edges.Params{Dir: dir + "/edges"})
	parts := node2vec.Embed(s, shards, node2vec.Defaults(dir))
	beam.ParDo0(s, func(id string, vector []float32) { fmt.Println(id, len(vector)) }, vectors.Rows(s, parts, ids.String))
	if err := new(runner.Runner).Run(context.Background(), p); err != nil {
		fmt.Println(err)
	}
	// Output:
	// a 128
	// b 128
	// c 128
}
