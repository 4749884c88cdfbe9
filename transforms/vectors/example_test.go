package vectors_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/line"
	"github.com/walkbeam/walkbeam/pipelines/runner"
	"github.com/walkbeam/walkbeam/transforms/adjacency"
	"github.com/walkbeam/walkbeam/transforms/edges"
	"github.com/walkbeam/walkbeam/transforms/vectors"
)

func ExampleTrain() {
	beam.Init()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "edges.csv")
	_ = os.WriteFile(path, []byte("src,dst\na,b\nb,c\n"), 0o666)

	p, s := beam.NewPipelineWithRoot()
	shards := edges.ReadPaths(s, beam.Create(s, path), edges.Params{Dir: dir + "/edges"})
	g := adjacency.Build(s, shards, adjacency.Params{Building: edges.Building{Dir: dir + "/graph"}})
	setup := vectors.Setup{Partitions: 2, Dir: dir + "/model", Work: dir + "/rounds"}
	orders := vectors.Train(s, vectors.LINE(s, g, line.Defaults(), setup), setup.Partitions)
	parts := vectors.Write(s, vectors.Join(s, orders), vectors.WriteParams{Dir: dir + "/embeddings"})
	beam.ParDo0(s, func(id string, vector []float32) { fmt.Println(id, len(vector)) }, vectors.Rows(s, parts, ids.String))
	if err := new(runner.Runner).Run(context.Background(), p); err != nil {
		fmt.Println(err)
	}
	// Output:
	// a 128
	// b 128
	// c 128
}
