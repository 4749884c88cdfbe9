// Package adjacency builds a graph from shards of edges.
package adjacency

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/io/edgegraph"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/transforms/edges"
	"github.com/walkbeam/walkbeam/transforms/stage"
)

func init() {
	stage.RegisterRecord[Graph]()
	stage.RegisterDoFn(&buildFn{})
}

// Graph describes a stored graph.
type Graph struct {
	Path string // A file that [stagefile.ReadGraph] reads.
	output.Facts
	Digest  string
	LastBad string
}

// Params configures [Build].
type Params struct {
	Graph graph.Params
	Dir   string // Where the graph goes. Every worker must reach it. Required.
}

// Build turns a PCollection<edges.Shard> into a PCollection<Graph> of one element.
// It panics if params are invalid.
func Build(s beam.Scope, shards beam.PCollection, params Params) beam.PCollection {
	s = s.Scope("adjacency.Build")
	stage.Check("adjacency.Build", params.Dir, params.Graph.Validate())
	return beam.ParDo(s, &buildFn{params}, stage.Gather(s, shards))
}

type buildFn struct{ Params Params }

func (fn *buildFn) ProcessElement(ctx context.Context, _ string, next func(*edges.Shard) bool) (built Graph, err error) {
	err = stage.Do(ctx, func() error {
		built, err = fn.build(ctx, stage.All(next))
		return err
	})
	return built, err
}

func (fn *buildFn) build(ctx context.Context, shards []edges.Shard) (Graph, error) {
	rows, release, err := edges.Open(ctx, shards)
	if err != nil {
		return Graph{}, err
	}
	defer release()
	g, facts, err := edgegraph.Build(ctx, rows, fn.Params.Graph)
	if err != nil {
		return Graph{}, err
	}
	stage.Count(ctx, map[string]int64{"rows_read": facts.Rows.Read, "rows_bad": facts.Rows.Bad, "nodes": facts.Nodes, "edges": facts.Edges})
	built := Graph{Path: storage.Join(fn.Params.Dir, "graph.arrow"), Facts: facts, LastBad: rows.Bad.Last}
	built.Digest, err = stagefile.WriteGraph(ctx, built.Path, g)
	return built, err
}
