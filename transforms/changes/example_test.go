package changes_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/pipelines/runner"
	"github.com/walkbeam/walkbeam/transforms/adjacency"
	"github.com/walkbeam/walkbeam/transforms/changes"
	"github.com/walkbeam/walkbeam/transforms/edges"
)

func ExampleSurvey() {
	beam.Init()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "edges.csv")
	_ = os.WriteFile(path, []byte("src,dst\na,b\nb,c\n"), 0o666)

	p, s := beam.NewPipelineWithRoot()
	shards := edges.ReadPaths(s, beam.Create(s, path), edges.Params{Dir: dir + "/edges"})
	g := adjacency.Build(s, shards, adjacency.Params{Building: edges.Building{Dir: dir + "/graph"}})
	updates := changes.Survey(s, g, changes.Params{Dir: dir + "/model"})
	beam.ParDo0(s, func(u changes.Update) { fmt.Println("an update:", u.Earlier != nil) }, updates)
	if err := new(runner.Runner).Run(context.Background(), p); err != nil {
		fmt.Println(err)
	}
	// Output: an update: false
}
