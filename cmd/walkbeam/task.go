package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/walkbeam/walkbeam/io/fault"
)

const maxThreads = 4096

// answer is what a command has to say on standard output.
type answer struct {
	value   any             // Printed by --json.
	print   func(io.Writer) // The form for people.
	summary bool            // Whether it only sums up what was written, so that --quiet leaves it out.

	stream  func(out io.Writer, asJSON bool) error // In place of the others, for a table that may not fit in memory.
	verdict error                                  // Ends the command once the answer is shown, as a failed gate does.
}

// showing is the flags that every command has.
type showing struct {
	threads       int
	asJSON, quiet bool
	logFormat     string
}

// asTask completes a command with threads, progress and the printing of its answer.
func asTask(c *cobra.Command, do func(ctx context.Context, args []string) (answer, error)) *cobra.Command {
	s, flags := &showing{logFormat: textLog}, c.Flags()
	flags.SortFlags = false
	flags.IntVar(&s.threads, "threads", 0, "threads to use (default: all cores allowed)")
	flags.BoolVar(&s.asJSON, "json", false, "print the result as one JSON object")
	flags.BoolVar(&s.quiet, "quiet", false, "show no progress, notices or summary")
	choiceFlag(c, &s.logFormat, "log-format", "the form of progress, notices and errors", textLog, jsonLog)
	flags.String("config", "", "a YAML `file` of settings, by the names of their flags; WALKBEAM_* variables set them too")
	c.PreRunE = func(c *cobra.Command, _ []string) error {
		_, err := inheritSettings(c)
		return err
	}
	if c.Args == nil {
		c.Args = cobra.MinimumNArgs(1)
	}
	c.RunE = func(c *cobra.Command, args []string) error {
		if err := s.run(c, func(ctx context.Context) (answer, error) { return do(ctx, args) }); err != nil {
			return jobError{err}
		}
		return nil
	}
	return c
}

func (s *showing) run(c *cobra.Command, do func(context.Context) (answer, error)) error {
	if s.threads < 0 || s.threads > maxThreads {
		return fault.Usage.Errorf("threads must be from 1 to %d, not %d", maxThreads, s.threads)
	}
	if s.logFormat != textLog && s.logFormat != jsonLog {
		return fault.Usage.Errorf("log format must be text or json, not %q", s.logFormat)
	}
	if s.threads > 0 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(s.threads))
	}
	ctx, stop := c.Context(), func() {}
	if !s.quiet {
		ctx, stop = showProgress(ctx, c.ErrOrStderr(), jsonLogger(c))
	}
	got, err := do(ctx)
	if stop(); err != nil {
		return err
	}
	return cmp.Or(s.show(c.OutOrStdout(), got), got.verdict)
}

func (s *showing) show(out io.Writer, got answer) error {
	if got.stream != nil {
		return got.stream(out, s.asJSON)
	}
	if s.asJSON {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(got.value)
	}
	var text bytes.Buffer
	if !s.quiet || !got.summary {
		got.print(&text)
	}
	_, err := text.WriteTo(out)
	return err
}
