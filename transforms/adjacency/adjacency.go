// Package adjacency builds a graph from shards of edges.
package adjacency

import (
	"context"
	"errors"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/transforms/edges"
	"github.com/walkbeam/walkbeam/transforms/stage"
)

func init() {
	stage.RegisterRecord[Graph]()
	register.DoFn3x2[context.Context, string, func(*edges.Shard) bool, Graph, error](&buildFn{})
	register.Iter1[edges.Shard]()
}

// Graph describes a stored graph.
type Graph struct {
	Path string // A file that [stagefile.ReadGraph] reads.
	output.Facts
	Digest  string
	IDBytes int64 // The size of all its ids.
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
	progress.Begin(ctx, "Building the graph", 0, "")
	slices.SortFunc(shards, func(a, b edges.Shard) int { return a.Number - b.Number })
	var bad table.BadRows
	var ends []ids.Column
	var batches []graph.Edges
	for _, shard := range shards {
		if err := bad.Add(shard.Bad, shard.MaxBadRows); err != nil {
			return Graph{}, err
		}
		for _, path := range shard.Paths {
			rows, release, err := stagefile.ReadEdges(ctx, path)
			if err != nil {
				return Graph{}, err
			}
			defer release()
			ends, batches = append(ends, rows.Src, rows.Dst), append(batches, graph.Edges{Weights: rows.Weights})
		}
	}
	if len(batches) == 0 {
		return Graph{}, fault.NoInput.Errorf("%s: %w", shards[0].Source, edgetable.ErrNoEdges)
	}

	nodes, numbers, err := ids.Number(ctx, ends)
	if errors.Is(err, ids.ErrTooMany) {
		return Graph{}, fault.BadData.Wrap(err)
	} else if err != nil {
		return Graph{}, err
	}
	for i := range batches {
		batches[i].Src, batches[i].Dst = numbers[2*i], numbers[2*i+1]
	}
	g, tally, err := graph.Build(ctx, nodes.Len(), batches, fn.Params.Graph)
	if pair, ok := errors.AsType[graph.OverflowError](err); ok {
		return Graph{}, fault.BadData.Errorf("the weights of the rows for the pair %q, %q add up to more than a float64 holds",
			nodes.Text(int(pair.Src)), nodes.Text(int(pair.Dst)))
	} else if err != nil {
		return Graph{}, err
	}

	built := Graph{Path: storage.Join(fn.Params.Dir, "graph.arrow"), IDBytes: int64(8*nodes.Len() + len(nodes.Bytes)), LastBad: bad.Last}
	built.Facts = output.Facts{
		Nodes: int64(nodes.Len()), Edges: tally.Edges, Directed: g.Directed, Weighted: g.Weighted(), IDType: nodes.IDType(),
		Rows: output.Rows{
			Read: tally.Edges + tally.Repeats + tally.ZeroWeight + bad.Count,
			Used: tally.Edges, Repeats: tally.Repeats, ZeroWeight: tally.ZeroWeight, Bad: bad.Count,
		},
	}
	built.Digest, err = stagefile.WriteGraph(ctx, built.Path, stagefile.Graph{Graph: g, IDs: nodes})
	return built, err
}
