package pipelines

import (
	"context"
	"errors"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/edgegraph"
	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/source"
	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/transforms/adjacency"
	"github.com/walkbeam/walkbeam/transforms/edges"
)

// Edges says how the input becomes a graph. The zero value suits most inputs.
type Edges struct {
	Read  edgetable.Options
	Graph graph.Params
}

func (e Edges) validate() error { return errors.Join(e.Read.Validate(), e.Graph.Validate()) }

// buildGraph reads the input, and stores its graph in the folder dir.
func (r *run) buildGraph(ctx context.Context, input Edges, dir string) (adjacency.Graph, error) {
	plan, err := planEdges(ctx, r.files, input.Read)
	if err != nil {
		return adjacency.Graph{}, err
	}
	return r.buildPlanned(ctx, plan, input, dir, r.trains)
}

// buildPlanned is [run.buildGraph] once the input's plan is made. trained says whether its nodes will be.
func (r *run) buildPlanned(ctx context.Context, plan *edgetable.Plan, input Edges, dir string, trained bool) (adjacency.Graph, error) {
	g, err := executeOne[adjacency.Graph](ctx, r, "graph", trained, func(s beam.Scope) beam.PCollection {
		return adjacency.Build(s, r.readEdges(s, plan, input.Read), adjacency.Params{Graph: input.Graph, Building: r.building(dir)})
	})
	if err != nil {
		return g, err
	}
	r.manifest.Inputs, r.manifest.Facts, r.manifest.Digest, r.nodeIDs = plan.Inputs, g.Facts, g.Digest, g.Path
	return g, r.afterBuilding(ctx, g.Built)
}

func (r *run) readEdges(s beam.Scope, plan *edgetable.Plan, options edgetable.Options) beam.PCollection {
	return edges.Read(s, beam.CreateList(s, plan.Splits), edges.Params{Options: options, Dir: r.folder.Work("edges")})
}

// building leaves it to the plan to refuse a graph that does not fit, with the need of the whole job.
func (r *run) building(dir string) edges.Building {
	return edges.Building{Dir: dir, Scratch: r.folder.Work("edges"), Outside: r.Partitions > 1, Measure: true}
}

func (r *run) afterBuilding(ctx context.Context, built edges.Built) error {
	table.NoteBadRows(ctx, built.Rows.Bad, built.LastBad)
	if built.Digest == "" {
		return unbuilt{built.Size}
	}
	return r.folder.Discard(ctx, "edges")
}

// planEdges decides how files are read, tells the user what was decided, and announces the reading.
func planEdges(ctx context.Context, files []source.Input, options edgetable.Options) (*edgetable.Plan, error) {
	plan, err := edgetable.NewPlan(ctx, files, options)
	if err != nil {
		return nil, err
	}
	for _, notice := range plan.Notices {
		progress.Notice(ctx, "%s", notice)
	}
	var size int64
	for _, split := range plan.Splits {
		size += split.Part.Bytes
	}
	progress.Begin(ctx, "Reading", size, "bytes")
	return plan, nil
}

// unbuilt is the error of a graph that did not fit in memory.
type unbuilt struct{ size edgegraph.Size }

func (unbuilt) Error() string { return edgegraph.ErrNoRoom.Error() }
