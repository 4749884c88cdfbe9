// Package knowledge builds a knowledge graph from shards of triples.
package knowledge

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/transforms/building"
	"github.com/walkbeam/walkbeam/internal/transforms/stage"
	"github.com/walkbeam/walkbeam/io/edgegraph"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/transforms/edges"
)

func init() {
	stage.RegisterRecord[Graph]()
	stage.RegisterDoFn(&buildFn{})
}

// Graph describes a stored knowledge graph. Its nodes are entities, and its edges distinct triples.
type Graph struct {
	Dir string // A folder that [stagefile.ReadTriples] reads.
	edges.Built
}

// Params configures [Build].
type Params = edges.Building

// Build turns a PCollection<edges.Shard>, read in the shape of triples, into a PCollection<Graph> of
// one element. It panics if params are invalid.
func Build(s beam.Scope, shards beam.PCollection, params Params) beam.PCollection {
	s = s.Scope("knowledge.Build")
	stage.Check("knowledge.Build", params.Dir)
	return beam.ParDo(s, &buildFn{params}, stage.Gather(s, shards))
}

type buildFn struct{ Params Params }

func (fn *buildFn) ProcessElement(ctx context.Context, _ string, next func(*edges.Shard) bool) (Graph, error) {
	return stage.Alone(ctx, stage.All(next), fn.build)
}

func (fn *buildFn) build(ctx context.Context, shards []edges.Shard) (g Graph, err error) {
	g.Dir = fn.Params.Dir
	g.Built, err = building.Builder[stagefile.Triples]{
		AtOnce: edgegraph.BuildTriples, Outside: (*edgegraph.Outside).BuildTriples, Size: edgegraph.SizeOfTriples,
		Store: func(ctx context.Context, built stagefile.Triples) (string, error) {
			return built.Digest(), stagefile.WriteTriples(ctx, g.Dir, built)
		},
	}.Build(ctx, shards, fn.Params)
	return g, err
}
