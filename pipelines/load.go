package pipelines

import (
	"context"

	"github.com/walkbeam/walkbeam/io/edgegraph"
	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/table"
)

// Loaded is an input's graph, in memory.
type Loaded struct {
	Inputs []edgetable.Input
	Graph  stagefile.Graph
	Facts  output.Facts
}

// LoadGraph reads the graph that a job would, with no pipeline, and writes nothing.
func LoadGraph(ctx context.Context, paths []string, input Edges) (*Loaded, error) {
	inputs, rows, err := loadRows(ctx, paths, input)
	if err != nil {
		return nil, err
	}
	loaded := &Loaded{Inputs: inputs}
	loaded.Graph, loaded.Facts, err = edgegraph.Build(ctx, rows, input.Graph)
	return loaded, err
}

func loadRows(ctx context.Context, paths []string, input Edges) (_ []edgetable.Input, rows edgegraph.Rows, err error) {
	if err := input.validate(); err != nil {
		return nil, rows, fault.Usage.Wrap(err)
	}
	files, err := input.Read.Find(ctx, paths)
	if err != nil {
		return nil, rows, nothingRead("edges", err)
	}
	plan, err := planEdges(ctx, files, input.Read)
	if err != nil {
		return nil, rows, err
	}
	if rows, err = edgegraph.Read(ctx, plan, input.Read); err == nil {
		table.NoteBadRows(ctx, rows.Bad.Count, rows.Bad.Last)
	}
	return plan.Inputs, rows, err
}
