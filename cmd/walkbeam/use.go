package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/resulttable"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/pipelines/use"
)

// useCommands returns the commands that judge or use vectors.
func useCommands() []*cobra.Command {
	return []*cobra.Command{
		evalCommand(), tuneCommand(), similarCommand(), analogyCommand(), predictCommand(),
		clusterCommand(), outliersCommand(), reportCommand(), exportCommand(),
	}
}

// onTable is [asTask] for a command whose first argument is an embedding table. do gets the other arguments.
func onTable(c *cobra.Command, do func(context.Context, *use.Table, []string) (answer, error)) *cobra.Command {
	return asTask(c, func(ctx context.Context, args []string) (answer, error) {
		e, err := use.Open(ctx, args[0])
		if err != nil {
			return answer{}, err
		}
		return do(ctx, e, args[1:])
	})
}

// answering is [onTable] for a command that gives a table, which it prints or, with -o, publishes.
func answering(c *cobra.Command, ask func(context.Context, *use.Table, []string) (*use.Answer, error)) *cobra.Command {
	folder := c.Flags().StringP("output", "o", "", "write the table as Parquet in this `folder`, which may be DIR itself")
	overwrite := c.Flags().Bool("overwrite", false, "replace a table of other vectors or settings")
	cobra.CheckErr(c.MarkFlagDirname("output"))
	return onTable(c, func(ctx context.Context, e *use.Table, args []string) (answer, error) {
		if len(args) > 0 && c.Flags().Lookup("output").Annotations[inherited] != nil { // A question about a few ids is for the screen.
			*folder = ""
		}
		if *folder == "" {
			if err := refuseFlags(c, "without -o, "+c.Name(), "overwrite"); err != nil {
				return answer{}, err
			}
		}
		table, err := ask(ctx, e, args)
		if err != nil {
			return answer{}, err
		}
		if *folder == "" {
			return showTable(table), nil
		}
		published, err := table.Publish(ctx, *folder, *overwrite)
		if err != nil {
			return answer{}, err
		}
		return showPublished(table, published, *folder)
	})
}

func showTable(a *use.Answer) answer {
	return answer{stream: func(out io.Writer, asJSON bool) error {
		switch {
		case asJSON:
			return resulttable.WriteJSON(out, a.Summary, a.Name, a.Parts)
		case a.Overview != nil:
			return writeOverview(out, a)
		}
		return resulttable.WriteText(out, a.Parts)
	}}
}

func writeOverview(out io.Writer, a *use.Answer) error {
	if err := resulttable.WriteText(out, a.Overview.Whole()); err != nil {
		return err
	}
	_, err := io.WriteString(out, describeFigures(a.Summary))
	return err
}

// describeFigures lists those of some named values that are single numbers, on a line of their own.
func describeFigures(figures map[string]any) string {
	var all []string
	for _, name := range slices.Sorted(maps.Keys(figures)) {
		switch words := strings.ReplaceAll(name, "_", " "); value := figures[name].(type) {
		case int:
			all = append(all, fmt.Sprintf("%s: %s", words, humanize.Comma(int64(value))))
		case float64:
			all = append(all, fmt.Sprintf("%s: %.4f", words, value))
		}
	}
	if len(all) == 0 {
		return ""
	}
	return "\n" + strings.Join(all, ", ") + "\n"
}

func showPublished(a *use.Answer, p *use.Published, folder string) (answer, error) {
	merged, err := output.NewSettings(a.Summary, p.Manifest)
	return answer{value: merged, summary: true, print: func(out io.Writer) {
		if a.Overview != nil {
			_ = writeOverview(out, a) // Only out could fail, and it is a buffer.
		}
		table, rows := storage.Join(folder, a.Name), humanize.Comma(p.Derived[a.Name].Rows)
		if p.AlreadyDone {
			fmt.Fprintf(out, "Already done: %s/ holds these %s rows.\n", table, rows)
		} else {
			fmt.Fprintf(out, "Wrote %s rows to %s/.\n", rows, table)
		}
	}}, err
}
