package main

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/source"
	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/walk"
	"github.com/walkbeam/walkbeam/pipelines"
)

func edgeFlags(c *cobra.Command, input *pipelines.Edges) {
	flags, read := c.Flags(), &input.Read
	flags.StringVar(&read.Src, "src", "", "the source `column`, by name or by position from 1")
	flags.StringVar(&read.Dst, "dst", "", "the destination `column`")
	flags.StringVar(&read.Weight, "weight", "", "the weight `column`, or none")
	flags.StringVar(&read.SrcType, "src-type", "", "the node `type` of sources, such as user, where the two ends have ids of their own")
	flags.StringVar(&read.DstType, "dst-type", "", "the node `type` of destinations, such as item")
	flags.BoolFunc("directed", "follow edges from source to destination only (default: if the format says so)", func(value string) (err error) {
		input.Graph.Directed, err = strconv.ParseBool(value)
		read.Undirected = !input.Graph.Directed
		return err
	})
	choiceFlag(c, &input.Graph.Repeats, "repeats", "what repeated rows amount to (default: sum with weights, else max)", string(graph.Sum), string(graph.Max))
	choiceFlag(c, &read.Format, "format", "the input's format (default: found from its content)", edgetable.Formats()...)
	header := func(ifTrue, ifFalse table.Presence) func(string) error {
		return func(value string) error {
			on, err := strconv.ParseBool(value)
			if read.Header = ifFalse; on {
				read.Header = ifTrue
			}
			return err
		}
	}
	flags.BoolFunc("header", "the first row of text names the columns", header(table.Yes, table.No))
	flags.BoolFunc("no-header", "the first row of text is an edge", header(table.No, table.Yes))
	c.MarkFlagsMutuallyExclusive("header", "no-header")
	selectionFlags(c, &read.Selection)
	rowFlags(c, &read.IDType, &read.MaxBadRows)
}

func selectionFlags(c *cobra.Command, s *source.Selection) {
	c.Flags().StringArrayVar(&s.Where, "where", nil, "read only rows that pass a `condition` such as 'day>=2027-01-01'; repeat for more")
	c.Flags().StringVar(&s.Snapshot, "snapshot", "", "the `version`, id, branch, tag or time of a Delta or Iceberg table (default: the latest)")
}

func rowFlags(c *cobra.Command, idType *ids.Type, maxBadRows *int64) {
	choiceFlag(c, idType, "id-type", "the type of ids (default: the input's)", string(ids.Int64), string(ids.String))
	c.Flags().Int64Var(maxBadRows, "max-bad-rows", 0, "skip up to `n` bad rows instead of stopping")
}

func corpusFlags(c *cobra.Command, params *walk.Params) {
	c.Flags().IntVar(&params.Walks, "walks", params.Walks, "walks that start at each node")
	c.Flags().IntVar(&params.Length, "length", params.Length, "nodes in a walk, the start included")
}

func walkFlags(c *cobra.Command, params *walk.Params) {
	flags := c.Flags()
	corpusFlags(c, params)
	flags.Float64VarP(&params.P, "p", "p", params.P, "below 1, walks step back more often")
	flags.Float64VarP(&params.Q, "q", "q", params.Q, "below 1, walks stray further; above 1, they stay near")
}

func trainingFlags(c *cobra.Command, t *pipelines.Training) {
	flags, params := c.Flags(), &t.SkipGram
	flags.IntVar(&params.Dim, "dim", params.Dim, "values in a vector")
	flags.IntVar(&params.Window, "window", params.Window, "how far along a walk nodes count as context")
	flags.IntVar(&params.Negatives, "negatives", params.Negatives, "negative samples for each pair")
	flags.IntVar(&params.Epochs, "epochs", params.Epochs, "passes over the data (default: chosen from its size)")
	flags.Float64Var(&params.LearningRate, "learning-rate", params.LearningRate, "the rate at the start; it falls to zero")
	flags.BoolVar(&t.Refine, "refine", t.Refine, "propagate the vectors over the graph; =false leaves them as trained")
	flags.BoolVar(&t.Normalize, "normalize", t.Normalize, "scale vectors to length one")
}

func seedFlag(c *cobra.Command, seed *uint64) {
	c.Flags().Uint64Var(seed, "seed", *seed, "the same seed gives the same values")
}

// choiceFlag adds a flag whose values the help lists and the shell completes.
func choiceFlag[T ~string](c *cobra.Command, value *T, name, usage string, choices ...string) {
	c.Flags().Var(choice[T]{value, choices}, name, usage)
	cobra.CheckErr(c.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

type choice[T ~string] struct {
	value   *T
	choices []string
}

func (c choice[T]) String() string { return string(*c.value) }

func (c choice[T]) Set(value string) error {
	*c.value = T(strings.ToLower(value)) // The job checks it, as it must for callers of the library.
	return nil
}

func (c choice[T]) Type() string {
	if all := strings.Join(c.choices, "|"); len(all) <= 20 {
		return all
	}
	return "name"
}
