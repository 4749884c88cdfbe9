// Package knowledge builds a knowledge graph from shards of triples.
package knowledge

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/io/edgegraph"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/transforms/edges"
	"github.com/walkbeam/walkbeam/transforms/stage"
)

func init() {
	stage.RegisterRecord[Graph]()
	stage.RegisterDoFn(&buildFn{})
}

// Graph describes a stored knowledge graph. Its nodes are entities, and its edges distinct triples.
type Graph struct {
	Dir string // A folder that [stagefile.ReadTriples] reads.
	output.Facts
	Digest  string
	LastBad string
}

// Params configures [Build].
type Params struct {
	Dir string // Where the graph goes. Every worker must reach it. Required.
}

// Build turns a PCollection<edges.Shard>, read in the shape of triples, into a PCollection<Graph> of
// one element. It panics if params are invalid.
func Build(s beam.Scope, shards beam.PCollection, params Params) beam.PCollection {
	s = s.Scope("knowledge.Build")
	stage.Check("knowledge.Build", params.Dir)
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
	g, facts, err := edgegraph.BuildTriples(ctx, rows)
	if err != nil {
		return Graph{}, err
	}
	return Graph{fn.Params.Dir, facts, g.Digest(), rows.Bad.Last}, stagefile.WriteTriples(ctx, fn.Params.Dir, g)
}
