package pipelines

import (
	"context"
	"errors"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/corpus"
	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/source"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/walk"
	"github.com/walkbeam/walkbeam/transforms/adjacency"
	"github.com/walkbeam/walkbeam/transforms/edges"
	"github.com/walkbeam/walkbeam/transforms/walks"
)

// Edges says how the input becomes a graph. The zero value suits most inputs.
type Edges struct {
	Read  edgetable.Options
	Graph graph.Params
}

func (e Edges) validate() error { return errors.Join(e.Read.Validate(), e.Graph.Validate()) }

// Walk publishes a corpus of random walks, and the graph that [Train] refines with.
func Walk(ctx context.Context, job Job, input Edges, params walk.Params) (*Result, error) {
	var g adjacency.Graph
	return job.run(ctx, steps{
		command: "walk",
		invalid: errors.Join(input.validate(), params.Validate()),
		reading: []any{input.Read, input.Graph},
		making:  []any{params},
		read: func(ctx context.Context, r *run) (err error) {
			g, err = r.buildGraph(ctx, input, r.folder.Staged(output.Graph))
			return err
		},
		make: func(ctx context.Context, r *run) error {
			if err := r.folder.Reserve(0, corpusBytes(g.Facts, params)); err != nil {
				return err
			}
			_, err := execute[corpus.Split](ctx, r, "walks", func(s beam.Scope) beam.PCollection {
				return walks.Generate(s, beam.Create(s, g), walks.Params{Walk: params, Dir: r.folder.Staged(output.Walks)})
			})
			return err
		},
	})
}

// buildGraph reads the input, and stores its graph in the folder dir.
func (r *run) buildGraph(ctx context.Context, input Edges, dir string) (adjacency.Graph, error) {
	plan, err := planEdges(ctx, r.files, input.Read)
	if err != nil {
		return adjacency.Graph{}, err
	}
	return r.buildPlanned(ctx, plan, input, dir)
}

// buildPlanned is [run.buildGraph] once the input's plan is made.
func (r *run) buildPlanned(ctx context.Context, plan *edgetable.Plan, input Edges, dir string) (adjacency.Graph, error) {
	input.Graph.Directed = input.Graph.Directed || plan.Directed
	built, err := execute[adjacency.Graph](ctx, r, "graph", func(s beam.Scope) beam.PCollection {
		shards := edges.Read(s, beam.CreateList(s, plan.Splits), edges.Params{Options: input.Read, Dir: r.folder.Work("edges")})
		return adjacency.Build(s, shards, adjacency.Params{Graph: input.Graph, Dir: dir})
	})
	if err != nil {
		return adjacency.Graph{}, err
	}
	g := built[0]
	noteBadRows(ctx, g.Rows.Bad, g.LastBad)
	r.manifest.Inputs, r.manifest.Facts, r.manifest.Digest = plan.Inputs, g.Facts, g.Digest
	return g, r.folder.Discard(ctx, "edges")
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
