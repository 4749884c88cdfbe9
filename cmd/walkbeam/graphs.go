package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/model/anonymous"
	"github.com/walkbeam/walkbeam/pipelines"
)

const graphsInput = `The graphs come from edge tables with a graph column, from a TU data set's folder, or from
one file each. With --members they are subgraphs of one graph. Otherwise the input is one graph.`

func countCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "count INPUT... -o DIR",
		Short: "Count the anonymous walks of each graph",
		Long: `Count writes DIR/counts/*.parquet with the columns id, pattern, count and probability. A
pattern such as 1-2-1 is a walk with its nodes numbered in order of first visit. Small graphs
are counted exactly, and the others are sampled to within --epsilon.

` + graphsInput,
		Example: `  walkbeam count threads.parquet --graph thread_id -o counts/
  walkbeam count rings/ --graph-per-file --anon-length 5 --epsilon 0.02 -o counts/`,
	}
	var input pipelines.Graphs
	params := anonymous.Defaults()
	graphsFlags(c, &input)
	anonymousFlags(c, &params)
	seedFlag(c, &params.Seed)
	return takesInputs(asJob(c, func(ctx context.Context, job pipelines.Job) (*pipelines.Result, error) {
		return pipelines.Count(ctx, job, input, params)
	}), &input.Read)
}

func embedGraphsCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "embed-graphs INPUT... -o DIR",
		Short: "Write one vector for each graph or subgraph",
		Long: `Embed-graphs writes DIR/embeddings/*.parquet with the columns id and embedding. The methods:

  anon          the share of each pattern among the graph's anonymous walks
  awe           a vector learned from those walks; DIR/patterns/ has the patterns' vectors
  sum, mean     of the vectors of the graph's nodes
  virtual       the vector of an added node that is joined to all of them
  hierarchical  their vectors, pooled along a tree of clusters

` + graphsInput + `
For anon, the input may also be the output of count.`,
		Example: `  walkbeam embed-graphs molecules.parquet --graph molecule -o out/
  walkbeam embed-graphs MUTAG/ --method hierarchical -o out/
  walkbeam embed-graphs payments.parquet --members rings.csv --method mean --nodes accounts/ -o out/`,
	}
	var input pipelines.Graphs
	e := pipelines.DefaultGraphEmbedding()
	flags := c.Flags()
	choiceFlag(c, &e.Method, "method", "the way to embed", pipelines.GraphMethods()...)
	reading := flagsAdded(c, func() { graphsFlags(c, &input) })
	counting := flagsAdded(c, func() {
		anonymousFlags(c, &e.Anonymous)
		flags.BoolVar(&e.Sqrt, "sqrt", false, "take the square roots of anon's probabilities")
	})
	flags.StringVar(&e.Nodes, "nodes", "", "pool the node vectors in this `folder`, an output of embed, instead of training")
	flags.StringVar(&e.NodeLabels, "node-labels", "", "a `table` of id and label, and graph if ids repeat; or none")
	walking := flagsAdded(c, func() { walkFlags(c, &e.Walk) })
	training := without(flagsAdded(c, func() { trainingFlags(c, &e.Training) }), "normalize")
	seedFlag(c, &e.Walk.Seed)
	return takesInputs(asJob(c, func(ctx context.Context, job pipelines.Job) (*pipelines.Result, error) {
		what, unused := "--method "+string(e.Method), counting
		switch {
		case e.Method == pipelines.Anon && pipelines.HoldsCounts(ctx, job):
			what = "a table of counts"
			unused = slices.Concat(without(reading, "id-type"), without(counting, "sqrt"), walking, training,
				[]string{"nodes", "node-labels", "seed", "from"})
		case e.Method == pipelines.Anon:
			unused = slices.Concat(walking, training, []string{"nodes", "from"})
		case e.Method == pipelines.AWE:
			unused = slices.Concat(without(counting, "anon-length"), walking, []string{"refine", "nodes"})
		case e.Method == pipelines.Virtual && e.Nodes != "":
			unused = []string{"nodes"}
		case e.Nodes != "":
			what, unused = what+" with --nodes", slices.Concat(counting, walking, training, []string{"seed", "from"})
		case input.Members == "":
			what, unused = what+" without --members", append(unused, "refine")
		}
		if err := refuseFlags(c, what, unused...); err != nil {
			return nil, err
		}
		job.From, _ = flags.GetString("from") // It may just have been set aside.
		return pipelines.EmbedGraphs(ctx, job, input, e.Seeded(e.Walk.Seed))
	}), &input.Read)
}

func graphsFlags(c *cobra.Command, input *pipelines.Graphs) {
	flags := c.Flags()
	flags.StringVar(&input.Read.Graph, "graph", "", "the `column` that says which graph an edge is in")
	flags.BoolVar(&input.PerFile, "graph-per-file", false, "read each file as a graph, named after it")
	flags.StringVar(&input.Members, "members", "", "a `table` of subgraph and node ids")
	edgeFlags(c, &input.Edges)
}

func anonymousFlags(c *cobra.Command, params *anonymous.Params) {
	flags := c.Flags()
	flags.IntVar(&params.Length, "anon-length", params.Length, "nodes in an anonymous walk, the start included")
	flags.Float64Var(&params.Epsilon, "epsilon", params.Epsilon, "the total absolute error that sampled probabilities may have")
	flags.Float64Var(&params.Delta, "delta", params.Delta, "the chance that they have more")
}

// flagsAdded returns the names of the flags that add gives c.
func flagsAdded(c *cobra.Command, add func()) []string {
	all := func() (names []string) {
		c.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		return names
	}
	before := all()
	add()
	return without(all(), before...)
}

func without(names []string, dropped ...string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(dropped, name) })
}

func describeGraphs(g *output.Graphs) string {
	text := fmt.Sprintf("%s with %s ids", humanize.Comma(g.Count), g.IDType)
	if g.Counting != nil {
		text += fmt.Sprintf("; %s enumerated, %s sampled with %s walks each",
			humanize.Comma(g.Enumerated), humanize.Comma(g.Sampled), humanize.Comma(g.Samples))
	}
	return text
}
