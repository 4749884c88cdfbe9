package pipelines_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/walkbeam/walkbeam/io/vectortable"
	"github.com/walkbeam/walkbeam/pipelines"
)

func ExampleEmbedGraphs() {
	pipelines.Init()
	dir, err := os.MkdirTemp("", "graphs")
	if err != nil {
		log.Fatal(err)
	}
	job := pipelines.Job{Inputs: []string{filepath.Join(dir, "edges.csv")}, Output: filepath.Join(dir, "out")}
	rows := "graph,src,dst\ntriangle,a,b\ntriangle,b,c\ntriangle,c,a\npair,a,b\n"
	if err := os.WriteFile(job.Inputs[0], []byte(rows), 0o666); err != nil {
		log.Fatal(err)
	}

	ctx, embedding := context.Background(), pipelines.DefaultGraphEmbedding()
	embedding.Anonymous.Length = 3
	if _, err := pipelines.EmbedGraphs(ctx, job, pipelines.Graphs{}, embedding); err != nil {
		log.Fatal(err)
	}
	table, err := vectortable.Read(ctx, filepath.Join(job.Output, "embeddings"))
	if err != nil {
		log.Fatal(err)
	}
	for i := range table.IDs.Len() {
		fmt.Println(table.IDs.Text(i), table.Matrix.Row(i))
	}
	os.RemoveAll(dir)
	// Unordered output:
	// triangle [0 0 0.5 0 0.5]
	// pair [0 0 1 0 0]
}
