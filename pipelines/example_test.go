package pipelines_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/pipelines"
)

// The second night carries on from the first, in the same folder.
func ExampleEmbed() {
	pipelines.Init()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	job := pipelines.Job{Inputs: []string{filepath.Join(dir, "edges.csv")}, Output: filepath.Join(dir, "out")}
	night := func(rows string) *pipelines.Result {
		_ = os.WriteFile(job.Inputs[0], []byte("src,dst\n"+rows), 0o666)
		result, _ := pipelines.Embed(context.Background(), job, pipelines.Edges{}, pipelines.DefaultEmbedding())
		return result
	}
	first := night("a,b\nb,c\n")
	job.From, job.Overwrite = job.Output, true
	second := night("a,b\nb,c\nc,d\n")
	fmt.Println(second.Nodes, second.From.NodesNew, second.Space == first.Space)
	// Output: 4 1 true
}

func ExampleEmbedding_Vectors() {
	ctx := context.Background()
	triangles := graph.Edges{Src: []int32{0, 1, 2, 3, 4, 5}, Dst: []int32{1, 2, 0, 4, 5, 3}}
	g, _, _ := graph.Build(ctx, 6, []graph.Edges{triangles}, graph.Params{})
	v, _ := pipelines.DefaultEmbedding().Vectors(ctx, g, 1)
	fmt.Println(matrix.Cosine(v.Row(0), v.Row(1)) > matrix.Cosine(v.Row(0), v.Row(3)))
	// Output: true
}
