package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/walkbeam/walkbeam/io/export"
	"github.com/walkbeam/walkbeam/pipelines/use"
)

func clusterCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "cluster DIR",
		Short: "Group the rows by k-means",
		Long: `Cluster groups the vectors by direction, and shows each cluster's size and most central members.
--json lists every row, and -o writes clusters/*.parquet with the columns id, cluster and distance.`,
		Example: "  walkbeam cluster out/ -k 20 --edges edges.parquet -o out/",
		Args:    cobra.ExactArgs(1),
	}
	clustering := use.ClusterParams{Seed: 1}
	c.Flags().IntVarP(&clustering.K, "clusters", "k", 10, "how many clusters")
	c.Flags().StringVar(&clustering.Among, "among", "", "cluster only the rows of this node `type`")
	seedFlag(c, &clustering.Seed)
	edges := sideEdgeFlags(c, "edges", "give the modularity in the graph of this `table`; may be repeated")
	return answering(c, func(ctx context.Context, e *use.Table, _ []string) (_ *use.Answer, err error) {
		if clustering.Edges, err = edges.given(c, "edges"); err != nil {
			return nil, err
		}
		return e.Cluster(ctx, clustering)
	})
}

func outliersCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "outliers DIR",
		Short: "Find the nodes or graphs that are least like any others",
		Long: `Outliers ranks rows by the mean cosine distance to their nearest others. With -o it writes
outliers/*.parquet with the columns id, rank and score: for every row, unless -k is given.`,
		Example: "  walkbeam outliers out/ -k 20",
		Args:    cobra.ExactArgs(1),
	}
	oddness := use.DefaultOutlierParams()
	answerFlags(c, &oddness.K, &oddness.Among)
	c.Flags().IntVar(&oddness.Neighbors, "neighbors", oddness.Neighbors,
		"how many nearest rows count; a smaller group is odd as a whole")
	seedFlag(c, &oddness.Seed)
	return answering(c, func(ctx context.Context, e *use.Table, _ []string) (*use.Answer, error) {
		if c.Flags().Changed("output") && !c.Flags().Changed("top") {
			oddness.K = 0
		}
		return e.Outliers(ctx, oddness)
	})
}

func fileFlags(c *cobra.Command, file *string, overwrite *bool) {
	c.Flags().StringVarP(file, "output", "o", "", "the `file` to write (required)")
	c.Flags().BoolVar(overwrite, "overwrite", false, "replace the file if it exists")
	cobra.CheckErr(c.MarkFlagRequired("output"))
}

// written is the answer of a command that wrote a file.
func written(result any, format string, args ...any) answer {
	return answer{value: result, summary: true, print: func(out io.Writer) { fmt.Fprintf(out, format+"\n", args...) }}
}

func reportCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "report DIR -o FILE",
		Short: "Write an HTML page with a map of the vectors",
		Long: `Report writes one page that works offline: a map of the vectors with zoom, search and each point's
neighbours, the loss curve, the degrees and walk frequencies, scores and settings.`,
		Example: "  walkbeam report out/ --labels topics.csv -o report.html",
		Args:    cobra.ExactArgs(1),
	}
	var file string
	reporting, flags := use.DefaultReportParams(), c.Flags()
	fileFlags(c, &file, &reporting.Overwrite)
	flags.StringVar(&reporting.Labels, "labels", "", "colour and score by this `table` of id and label")
	flags.IntVarP(&reporting.K, "clusters", "k", reporting.K, "how many clusters to colour by")
	flags.IntVar(&reporting.Points, "points", reporting.Points, "the map shows a sample of this many rows")
	seedFlag(c, &reporting.Seed)
	edges := sideEdgeFlags(c, "edges", "the graph's `table` (default: the input of DIR, if it is unchanged)")
	return onTable(c, func(ctx context.Context, e *use.Table, _ []string) (_ answer, err error) {
		if reporting.Edges, err = edges.given(c, "edges"); err != nil {
			return answer{}, err
		}
		done, err := e.Report(ctx, file, reporting)
		if err != nil {
			return answer{}, err
		}
		return written(done, "Wrote %s (%s), with %s points.",
			file, humanize.IBytes(uint64(done.Bytes)), humanize.Comma(int64(done.Points))), nil
	})
}

func exportCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "export DIR -o FILE",
		Short: "Write the vectors in another tool's format",
		Long: `Export writes the vectors in the format that the file's extension names:

  .txt, .vec          word2vec         .npy                npy, with the ids in NAME.ids.txt
  .bin                word2vec-binary  .arrow, .feather    arrow
  .csv                csv

An id that the format cannot hold is refused by name. DIR/relations exports the relations of TransE.`,
		Example: `  walkbeam export out/ -o vectors.npy
  walkbeam export out/ --to word2vec -o vectors`,
		Args: cobra.ExactArgs(1),
	}
	var file string
	var overwrite bool
	var format export.Format
	fileFlags(c, &file, &overwrite)
	choiceFlag(c, &format, "to", "the format, if the extension does not name it: "+strings.Join(export.Formats(), ", "),
		export.Formats()...)
	return onTable(c, func(ctx context.Context, e *use.Table, _ []string) (answer, error) {
		done, err := e.Export(ctx, file, format, overwrite)
		if err != nil {
			return answer{}, err
		}
		return written(done, "Wrote %s rows to %s.", humanize.Comma(int64(done.Rows)), strings.Join(done.Files, " and ")), nil
	})
}
