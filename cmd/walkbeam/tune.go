package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/walkbeam/walkbeam/pipelines"
	"github.com/walkbeam/walkbeam/pipelines/use"
)

func tuneCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "tune INPUT...",
		Short: "Search for the best p and q",
		Long: `Tune trains node2vec at each p and q of a grid, on one graph in memory, and prints the scores and the
best command line. The score is micro F1 with --labels, and otherwise the Hadamard AUC of held-out edges.`,
		Example: `  walkbeam tune edges.parquet --labels topics.csv
  walkbeam tune edges.parquet -p 0.5,1,2 -q 0.5,1,2 --dim 64`,
	}
	var input pipelines.Edges
	grid, embedding, flags := use.DefaultTuneParams(), pipelines.DefaultEmbedding(), c.Flags()
	flags.Float64SliceVarP(&grid.P, "p", "p", grid.P, "the `values` of p to try")
	flags.Float64SliceVarP(&grid.Q, "q", "q", grid.Q, "the `values` of q to try")
	for _, name := range []string{"p", "q"} {
		flags.Lookup(name).DefValue = strings.ReplaceAll(fmt.Sprint(grid.P), " ", ",") // Without six decimals each.
	}
	flags.StringVar(&grid.Nodes.Labels, "labels", "", "score on this `table` of id and label, and not on links")
	trainShareFlag(c, &grid.Nodes.TrainShare)
	linkTestFlags(c, &grid.Links)
	splits := flags.Int("splits", 0, "how many splits (default: 5 of labels, 1 of links)")
	shared := flagsAdded(c, func() {
		edgeFlags(c, &input)
		corpusFlags(c, &embedding.Walk)
		trainingFlags(c, &embedding.Training)
		seedFlag(c, &embedding.Walk.Seed)
	})
	return asTask(c, func(ctx context.Context, inputs []string) (answer, error) {
		err := refuseFlags(c, "tune with --labels", "hold-out", "test")
		if grid.Nodes.Labels == "" {
			err = refuseFlags(c, "tune without --labels", "train-share")
		}
		if err != nil {
			return answer{}, err
		}
		grid.Nodes.Seed, grid.Nodes.Splits = embedding.Walk.Seed, cmp.Or(*splits, grid.Nodes.Splits)
		grid.Links.Seed, grid.Links.Splits = embedding.Walk.Seed, cmp.Or(*splits, grid.Links.Splits)
		tuning, err := use.Tune(ctx, edgesOf(inputs, input), func(p, q float64) use.Embedder {
			embedding.Walk.P, embedding.Walk.Q = p, q
			return embedding.Vectors
		}, grid)
		if err != nil {
			return answer{}, err
		}
		result := tuned{tuning, embedLine(c, shared, inputs, tuning.Best)}
		return answer{value: result, print: result.print}, nil
	})
}

type tuned struct {
	*use.Tuning
	Command string `json:"command"`
}

func (t tuned) print(out io.Writer) {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "p\tq\t%s\tspread\n", t.Score)
	for _, trial := range t.Trials {
		if fmt.Fprintf(w, "%g\t%g\t%.4f\t± %.4f", trial.P, trial.Q, trial.Score, trial.Spread); trial == t.Best {
			fmt.Fprint(w, "  best")
		}
		fmt.Fprintln(w)
	}
	_ = w.Flush() // Into a buffer.
	fmt.Fprintf(out, "\nThe baseline scores %.4f. To embed with the best:\n  %s\n", t.Baseline, t.Command)
}

// embedLine returns the embed command for a trial, with those of the shared flags that c was given.
func embedLine(c *cobra.Command, shared, inputs []string, best use.Trial) string {
	words := []string{"walkbeam", "embed"}
	for _, input := range inputs {
		if strings.HasPrefix(input, "-") {
			input = "./" + input
		}
		words = append(words, shellWord(input))
	}
	for _, name := range slices.DeleteFunc(slices.Clone(shared), func(name string) bool { return !c.Flags().Changed(name) }) {
		switch f := c.Flags().Lookup(name); {
		case f.NoOptDefVal == "":
			words = append(words, "--"+name, shellWord(f.Value.String()))
		case f.Value.String() == "false":
			words = append(words, "--"+name+"=false")
		default:
			words = append(words, "--"+name)
		}
	}
	return fmt.Sprintf("%s -p %g -q %g -o out/", strings.Join(words, " "), best.P, best.Q)
}

var plainWord = regexp.MustCompile(`^[\w@%+:,./-][\w@%+=:,./-]*$`)

// shellWord quotes text unless a shell would take it as it is.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
