// Package adjacency builds a graph from shards of edges.
package adjacency

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/transforms/building"
	"github.com/walkbeam/walkbeam/internal/transforms/stage"
	"github.com/walkbeam/walkbeam/io/edgegraph"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/transforms/edges"
)

func init() {
	stage.RegisterRecord[Graph]()
	stage.RegisterDoFn(&buildFn{})
}

// Graph describes a stored graph.
type Graph struct {
	Path string // A file that [stagefile.ReadGraph] reads.
	edges.Built

	// Names, if set, is a file that [stagefile.ReadNodes] reads, of what its nodes are known by from run to run.
	Names string `json:",omitempty"`
}

// Params configures [Build].
type Params struct {
	Graph graph.Params
	edges.Building
}

// Build turns a PCollection<edges.Shard> into a PCollection<Graph> of one element.
// It panics if params are invalid.
func Build(s beam.Scope, shards beam.PCollection, params Params) beam.PCollection {
	s = s.Scope("adjacency.Build")
	stage.Check("adjacency.Build", params.Dir, params.Graph.Validate())
	return beam.ParDo(s, &buildFn{params}, stage.Gather(s, shards))
}

type buildFn struct{ Params Params }

func (fn *buildFn) ProcessElement(ctx context.Context, _ string, next func(*edges.Shard) bool) (Graph, error) {
	return stage.Alone(ctx, stage.All(next), fn.build)
}

func (fn *buildFn) build(ctx context.Context, shards []edges.Shard) (g Graph, err error) {
	g.Path = storage.Join(fn.Params.Dir, "graph.arrow")
	g.Built, err = building.Builder[stagefile.Graph]{
		AtOnce: func(ctx context.Context, rows edgegraph.Rows) (stagefile.Graph, output.Facts, error) {
			return edgegraph.Build(ctx, rows, fn.Params.Graph)
		},
		Outside: func(o *edgegraph.Outside, ctx context.Context, rows edgegraph.Stored) (stagefile.Graph, output.Facts, error) {
			return o.Build(ctx, rows, fn.Params.Graph)
		},
		Size: edgegraph.SizeOf,
		Store: func(ctx context.Context, built stagefile.Graph) (string, error) {
			return stagefile.WriteGraph(ctx, g.Path, built)
		},
	}.Build(ctx, shards, fn.Params.Building)
	return g, err
}
