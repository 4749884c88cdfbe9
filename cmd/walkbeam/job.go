package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"runtime"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/pipelines"
)

const maxThreads = 4096

// running is the flags that say how a job is run and shown.
type running struct {
	job           pipelines.Job
	threads       int
	asJSON, quiet bool
}

// asJob completes a command that publishes an output folder.
func asJob(c *cobra.Command, do func(context.Context, pipelines.Job) (*pipelines.Result, error)) *cobra.Command {
	r := &running{job: pipelines.Job{Runner: pipelines.Direct}}
	flags := c.Flags()
	flags.SortFlags = false
	flags.StringVarP(&r.job.Output, "output", "o", "", "the `folder` to write (required)")
	flags.BoolVar(&r.job.Overwrite, "overwrite", false, "replace an output of other input or settings")
	flags.StringVar(&r.job.Work, "work", "", "a `folder` for intermediate files (default: _work/ in the output)")
	choiceFlag(c, &r.job.Runner, "runner", "the Beam runner", pipelines.Runners()...)
	flags.IntVar(&r.threads, "threads", 0, "threads to use (default: all cores allowed)")
	flags.BoolVar(&r.asJSON, "json", false, "print the manifest instead of a summary")
	flags.BoolVar(&r.quiet, "quiet", false, "show no progress, notices or summary")
	cobra.CheckErr(c.MarkFlagRequired("output"))
	cobra.CheckErr(c.MarkFlagDirname("output"))
	cobra.CheckErr(c.MarkFlagDirname("work"))

	c.Args = cobra.MinimumNArgs(1)
	c.RunE = func(c *cobra.Command, args []string) error {
		r.job.Inputs = args
		if err := r.run(c, do); err != nil {
			return jobError{err}
		}
		return nil
	}
	return c
}

func (r *running) run(c *cobra.Command, do func(context.Context, pipelines.Job) (*pipelines.Result, error)) error {
	if r.threads < 0 || r.threads > maxThreads {
		return fault.Usage.Errorf("threads must be from 1 to %d, not %d", maxThreads, r.threads)
	}
	if r.threads > 0 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(r.threads))
	}
	ctx, stop := c.Context(), func() {}
	if !r.quiet {
		ctx, stop = showProgress(ctx, c.ErrOrStderr())
	}
	result, err := do(ctx, r.job)
	if stop(); err != nil {
		return err
	}
	switch {
	case r.asJSON:
		encoder := json.NewEncoder(c.OutOrStdout())
		encoder.SetIndent("", "  ")
		return encoder.Encode(result.Manifest)
	case r.quiet:
		return nil
	}
	_, err = io.WriteString(c.OutOrStdout(), summary(result, r.job.Output))
	return err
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
	} else {
		line("Graph", "%s", describeGraph(result.Facts))
	}
	line("Rows", "%s", describeRows(result.Rows))
	if result.Loss != nil {
		line("Training", "epochs: %d, loss: %.3f, kernels: %s, refined: %t", result.Epochs, *result.Loss, result.Plan.InstructionSet, result.Refined)
	}
	for _, table := range []string{output.Embeddings, output.Walks} {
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
