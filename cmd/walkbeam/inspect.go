package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/model/census"
	"github.com/walkbeam/walkbeam/pipelines"
)

func inspectCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "inspect INPUT...",
		Short: "Show how a graph is read, what it holds and what a run would need",
		Long: `Inspect reads the edges just as embed does, and writes nothing. Its estimate of memory and
disk is for embed at the given --method, --dim, --walks and --length.`,
		Example: `  walkbeam inspect edges.parquet
  walkbeam inspect clicks/ --src user --dst item --where 'day>=2027-01-01' --json`,
	}
	var input pipelines.Edges
	e := pipelines.DefaultEmbedding()
	methodFlags(c, &e, &input)
	corpusFlags(c, &e.Walk)
	c.Flags().IntVar(&e.Training.SkipGram.Dim, "dim", e.Training.SkipGram.Dim, "values in a vector")
	alsoSet(c, "dim", &e.Training.SkipGram.Dim, &e.LINE.Dim, &e.TransE.Dim)
	return takesInputs(asTask(c, func(ctx context.Context, args []string) (answer, error) {
		if err := refuseFlags(c, "--method "+string(e.Method), flagsUnusedBy(e.Method)...); err != nil {
			return answer{}, err
		}
		found, err := pipelines.Inspect(ctx, args, input, e)
		return answer{value: found, print: func(w io.Writer) { printInspection(w, found) }}, err
	}), &input.Read)
}

func printInspection(w io.Writer, found *pipelines.Inspection) {
	section := func(title string) { fmt.Fprintf(w, "\n%s\n", title) }
	line := func(label, format string, args ...any) {
		fmt.Fprintf(w, "  %-12s%s\n", label, fmt.Sprintf(format, args...))
	}

	fmt.Fprintln(w, "Input")
	printInputs(w, found.Inputs)
	section("First rows")
	for _, row := range found.FirstRows {
		if fmt.Fprintf(w, "  %q  %q", row.Src, row.Dst); row.Weight != nil {
			fmt.Fprintf(w, "  %g", *row.Weight)
		} else if row.Relation != "" {
			fmt.Fprintf(w, "  by %q", row.Relation)
		}
		fmt.Fprintln(w)
	}
	section("Graph")
	line("Size", "%s", describeGraph(found.Facts))
	line("Rows", "%s", describeRows(found.Rows))
	for _, name := range slices.Sorted(maps.Keys(found.NodeTypes)) {
		line("Node type", "%q: %s", name, humanize.Comma(found.NodeTypes[name]))
	}
	line("Components", "%s, the largest with %s nodes", humanize.Comma(found.Components), humanize.Comma(found.LargestComponent))
	line("Dead ends", "%s", humanize.Comma(found.DeadEnds))
	line("Isolated", "%s", humanize.Comma(found.Isolated))
	line("Self-loops", "%s", humanize.Comma(found.Loops))
	section("Nodes by degree")
	printHistogram(w, found.Degrees)
	section("Largest hubs")
	for _, hub := range found.Hubs {
		fmt.Fprintf(w, "  %12s  %q\n", humanize.Comma(int64(hub.Degree)), hub.ID)
	}
	section("embed would need about")
	line("Memory", "%s", humanize.IBytes(found.Needs.Memory))
	line("Disk", "%s, of which %s stay as output", humanize.IBytes(found.Needs.Disk), humanize.IBytes(found.Needs.Output))
}

// printInputs shows each way of reading once, however many files share it.
func printInputs(w io.Writer, inputs []edgetable.Input) {
	var ways []string
	alike := map[string][]edgetable.Input{}
	for _, input := range inputs {
		way := describeReading(input)
		if alike[way] == nil {
			ways = append(ways, way)
		}
		alike[way] = append(alike[way], input)
	}
	for _, way := range ways {
		var size int64
		for _, input := range alike[way] {
			size += input.Bytes
		}
		if fmt.Fprintf(w, "  %s", alike[way][0].Path); len(alike[way]) > 1 {
			fmt.Fprintf(w, " and %d more", len(alike[way])-1)
		}
		fmt.Fprintf(w, " (%s)\n%s", humanize.IBytes(uint64(size)), way)
	}
}

func describeReading(input edgetable.Input) string {
	text := fmt.Sprintf("    %-9s%s\n", "format", input.Format)
	if input.Snapshot != "" {
		text += fmt.Sprintf("    %-9s%s; files to read: %d\n", "version", input.Snapshot, input.Files)
	}
	for i, column := range []*edgetable.Choice{input.Columns.Src, input.Columns.Dst, input.Columns.Weight, input.Columns.Key} {
		if column != nil {
			text += fmt.Sprintf("    %-9scolumn %q: %s\n", []string{"src", "dst", "weight", "relation"}[i], column.Name, column.Why)
		}
	}
	return text
}

func printHistogram(w io.Writer, bins []census.Bin) {
	const width = 40
	var tallest int64
	for _, bin := range bins {
		tallest = max(tallest, bin.Nodes)
	}
	for _, bin := range bins {
		degrees := strconv.FormatInt(bin.Least, 10)
		if bin.Most > bin.Least {
			degrees += "-" + strconv.FormatInt(bin.Most, 10)
		}
		bar := strings.Repeat("█", int((width*bin.Nodes+tallest-1)/tallest))
		fmt.Fprintln(w, strings.TrimRight(fmt.Sprintf("  %15s %12s %s", degrees, humanize.Comma(bin.Nodes), bar), " "))
	}
}
