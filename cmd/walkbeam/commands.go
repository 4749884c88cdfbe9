package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/walkbeam/walkbeam/io/corpus"
	"github.com/walkbeam/walkbeam/model/walk"
	"github.com/walkbeam/walkbeam/pipelines"
)

func walkCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "walk INPUT... -o DIR",
		Short: "Write a corpus of random walks",
		Long: `Walk writes DIR/walks/*.parquet, whose column walk holds lists of ids, and beside it the
graph, so that train can refine.

An INPUT is a file, a folder, a glob or a Delta Lake or Iceberg table of edges.`,
		Example: `  walkbeam walk edges.parquet -o corpus/
  walkbeam walk edges.csv --walks 20 --length 40 -p 4 -q 0.25 -o corpus/`,
	}
	var input pipelines.Edges
	params := walk.Defaults()
	edgeFlags(c, &input)
	walkFlags(c, &params)
	seedFlag(c, &params.Seed)
	return takesInputs(asJob(c, func(ctx context.Context, job pipelines.Job) (*pipelines.Result, error) {
		return pipelines.Walk(ctx, job, input, params)
	}), &input.Read)
}

func trainCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "train CORPUS... -o DIR",
		Short: "Write one vector for each id of a corpus",
		Long: `Train runs skip-gram and writes DIR/embeddings/*.parquet with the columns id and embedding.

A CORPUS is the output of walk, or any Parquet file, folder, glob or lake table with a list
column of ids, such as click histories. Only the output of walk has a graph to refine with.`,
		Example: `  walkbeam train corpus/ -o out/
  walkbeam train sessions.parquet --column items --window 5 -o out/`,
	}
	var options corpus.Options
	training := pipelines.DefaultTraining()
	c.Flags().StringVar(&options.Column, "column", "", "the list `column` (default: walk, or the only one)")
	selectionFlags(c, &options.Selection)
	rowFlags(c, &options.IDType, &options.MaxBadRows)
	trainingFlags(c, &training)
	seedFlag(c, &training.SkipGram.Seed)
	return asJob(c, func(ctx context.Context, job pipelines.Job) (*pipelines.Result, error) {
		return pipelines.Train(ctx, job, options, training)
	})
}
