package main

import (
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/pipelines"
	"github.com/walkbeam/walkbeam/pipelines/runner"
)

// asJob completes a command that publishes an output folder.
func asJob(c *cobra.Command, do func(context.Context, pipelines.Job) (*pipelines.Result, error)) *cobra.Command {
	job, flags := pipelines.Job{Runner: runner.Runner{Engine: runner.Direct}}, c.Flags()
	flags.StringVarP(&job.Output, "output", "o", "", "the `folder` to write (required)")
	flags.BoolVar(&job.Overwrite, "overwrite", false, "replace an output of other input or settings")
	flags.StringVar(&job.Work, "work", "", "a `folder` for intermediate files (default: _work/ in the output)")
	flags.Var(&job.Min, "min", "exit with 3, and publish nothing, if nodes, edges or nodes_kept is below a value, as in nodes=1000; may be repeated")
	if flags.Lookup("dim") != nil {
		flags.StringVar(&job.From, "from", "", "carry on from this output `folder`, and stay in its space")
		cobra.CheckErr(c.MarkFlagDirname("from"))
	}
	runningFlags(c, &job)
	cobra.CheckErr(c.MarkFlagRequired("output"))
	cobra.CheckErr(c.MarkFlagDirname("output"))
	cobra.CheckErr(c.MarkFlagDirname("work"))
	return asTask(c, func(ctx context.Context, args []string) (answer, error) {
		job.Inputs = args
		dropInheritedMinimums(c, job.Min, job.Scores(c.Name())...)
		if err := settleRunner(c, &job.Runner); err != nil {
			return answer{}, err
		}
		result, err := do(ctx, job)
		if err != nil {
			return answer{}, err
		}
		return answer{value: result.Manifest, print: func(w io.Writer) { fmt.Fprint(w, summary(result, job.Output)) }, summary: true}, nil
	})
}

func summary(result *pipelines.Result, folder string) string {
	var text strings.Builder
	line := func(label, format string, args ...any) {
		fmt.Fprintf(&text, "  %-9s"+format+"\n", append([]any{label}, args...)...)
	}
	if result.AlreadyDone {
		fmt.Fprintf(&text, "Already done: %s holds this run's output.\n", folder)
	} else {
		fmt.Fprintf(&text, "Done in %.2f s.\n", result.Seconds)
	}
	if result.Command == "train" {
		line("Corpus", "%s %s ids", humanize.Comma(result.Nodes), result.IDType)
	} else if result.Nodes > 0 {
		line("Graph", "%s", describeGraph(result.Facts))
	}
	if result.Graphs != nil {
		line("Graphs", "%s", describeGraphs(result.Graphs))
	}
	line("Rows", "%s", describeRows(result.Rows))
	if result.Loss != nil {
		line("Training", "epochs: %d, loss: %.3f, kernels: %s, refined: %t", result.Epochs, *result.Loss, result.Plan.InstructionSet, result.Refined)
	}
	if result.From != nil {
		line("From", "%s, in its space", result.From.Path)
	}
	if len(result.ValidMRR) > 0 {
		line("Valid", "filtered MRR: %.4f", slices.Max(result.ValidMRR))
	}
	for _, table := range []string{output.Embeddings, output.Relations, output.Walks, output.Counts, output.Patterns} {
		var size uint64
		for _, file := range result.Files {
			if path.Dir(file.Path) == table {
				size += uint64(file.Bytes)
			}
		}
		if size > 0 {
			line("Wrote", "%s/ (%s)", storage.Join(folder, table), humanize.IBytes(size))
		}
	}
	return text.String()
}

func describeGraph(facts output.Facts) string {
	if facts.Relations > 0 {
		return fmt.Sprintf("%s entities with %s ids, %s relations, %s triples",
			humanize.Comma(facts.Nodes), facts.IDType, humanize.Comma(facts.Relations), humanize.Comma(facts.Edges))
	}
	kind := "undirected"
	if facts.Directed {
		kind = "directed"
	}
	if facts.Weighted {
		kind += ", weighted"
	}
	return fmt.Sprintf("%s nodes with %s ids, %s edges (%s)", humanize.Comma(facts.Nodes), facts.IDType, humanize.Comma(facts.Edges), kind)
}

func describeRows(rows output.Rows) string {
	text := fmt.Sprintf("%s read, %s used", humanize.Comma(rows.Read), humanize.Comma(rows.Used))
	for _, other := range []struct {
		count int64
		name  string
	}{{rows.Repeats, "repeated"}, {rows.ZeroWeight, "of weight zero"}, {rows.Bad, "bad"}} {
		if other.count > 0 {
			text += fmt.Sprintf(", %s %s", humanize.Comma(other.count), other.name)
		}
	}
	return text
}
