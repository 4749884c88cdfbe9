package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/walkbeam/walkbeam/io/corpus"
	"github.com/walkbeam/walkbeam/pipelines"
	"github.com/walkbeam/walkbeam/pipelines/use"
)

// folder has the inputs of one column of the matrix, and the output of each job under its name.
type folder string

func (f folder) output(job string) string { return filepath.Join(string(f), job) }
func (f folder) table(name string) string { return f.output(name) + ".parquet" }

func (f folder) do(ctx context.Context, name string) (err error) {
	job := func(input string) pipelines.Job {
		return pipelines.Job{Inputs: []string{input}, Output: f.output(name)}
	}
	nodes, graphs := pipelines.DefaultEmbedding(), pipelines.DefaultGraphEmbedding()
	edges := use.Edges{Paths: []string{f.table("edges")}}
	switch name {
	case "inspect":
		_, err = pipelines.Inspect(ctx, edges.Paths, pipelines.Edges{}, nodes)
	case "walk-biased":
		nodes.Walk.P, nodes.Walk.Q = 0.5, 2
		fallthrough
	case "walk":
		_, err = pipelines.Walk(ctx, job(f.table("edges")), pipelines.Edges{}, nodes.Walk)
	case "train":
		_, err = pipelines.Train(ctx, job(f.output("walk")), corpus.Options{}, nodes.Training)
	case "node2vec", "line":
		nodes.Method = pipelines.Method(name)
		_, err = pipelines.Embed(ctx, job(f.table("edges")), pipelines.Edges{}, nodes)
	case "transe":
		nodes.Method, nodes.TransE.Epochs = pipelines.TransE, 5
		_, err = pipelines.Embed(ctx, job(f.table("triples")), pipelines.Edges{}, nodes)
	case "count":
		_, err = pipelines.Count(ctx, job(f.table("graphs")), pipelines.Graphs{}, graphs.Anonymous)
	case "anon", "awe", "sum", "mean", "virtual", "hierarchical":
		graphs.Method = pipelines.GraphMethod(name)
		_, err = pipelines.EmbedGraphs(ctx, job(f.table("graphs")), pipelines.Graphs{}, graphs)
	case "eval-links":
		test := use.DefaultLinkTest()
		test.Splits, nodes.Walk.Walks, nodes.Training.SkipGram.Epochs = 1, 2, 1
		_, err = use.EvalLinks(ctx, edges, nodes.Vectors, test)
	case "tune":
		grid := use.DefaultTuneParams()
		grid.P, grid.Q, nodes.Walk.Walks, nodes.Training.SkipGram.Epochs = []float64{1}, []float64{1, 2}, 1, 1
		_, err = use.Tune(ctx, edges, func(p, q float64) use.Embedder {
			nodes.Walk.P, nodes.Walk.Q = p, q
			return nodes.Vectors
		}, grid)
	default:
		err = f.useVectors(ctx, name)
	}
	return err
}

func (f folder) useVectors(ctx context.Context, name string) error {
	made := "node2vec"
	if other, ok := map[string]string{"eval-graphs": "sum", "eval-triples": "transe"}[name]; ok {
		made = other
	}
	table, err := use.Open(ctx, f.output(made))
	if err != nil {
		return err
	}
	var answer *use.Answer
	switch name {
	case "eval-nodes":
		test := use.DefaultNodeTest()
		test.Labels = f.table("labels")
		_, err = table.EvalNodes(ctx, test)
	case "eval-graphs":
		test := use.DefaultGraphTest()
		test.Labels = f.table("classes")
		_, err = table.EvalGraphs(ctx, test)
	case "eval-triples":
		_, err = table.EvalTriples(ctx, use.TripleTest{Test: f.table("test"), Known: []string{f.table("triples")}})
	case "similar":
		answer, err = table.Similar(ctx, use.SearchParams{K: 10})
	case "analogy":
		_, err = table.Analogy(ctx, use.Analogy{A: "0", B: "1", C: "2", K: 10})
	case "predict":
		answer, err = table.PredictLinks(ctx, use.SearchParams{K: 10}, use.Edges{Paths: []string{f.table("edges")}})
	case "cluster":
		answer, err = table.Cluster(ctx, use.ClusterParams{K: 10, Seed: 1})
	case "outliers":
		answer, err = table.Outliers(ctx, use.DefaultOutlierParams())
	case "report":
		reporting := use.DefaultReportParams()
		reporting.Overwrite = true
		_, err = table.Report(ctx, f.output(name)+".html", reporting)
	case "export":
		_, err = table.Export(ctx, f.output(name)+".txt", "", true)
	default:
		err = fmt.Errorf("no job is named %q", name)
	}
	if err == nil && answer != nil {
		_, err = answer.Publish(ctx, f.output(name), false)
	}
	return err
}
