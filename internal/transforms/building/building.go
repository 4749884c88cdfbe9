// Package building has the steps that the transforms adjacency and knowledge share.
package building

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/internal/transforms/needs"
	"github.com/walkbeam/walkbeam/internal/transforms/stage"
	"github.com/walkbeam/walkbeam/io/edgegraph"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/transforms/edges"
)

// Builder is the ways to build one kind of graph, and what follows.
type Builder[Graph any] struct {
	AtOnce  func(context.Context, edgegraph.Rows) (Graph, output.Facts, error)
	Outside func(*edgegraph.Outside, context.Context, edgegraph.Stored) (Graph, output.Facts, error)
	Size    func(Graph) edgegraph.Size
	Store   func(context.Context, Graph) (digest string, err error)
}

// Build builds and stores the graph of shards, in the fastest way that fits.
func (b Builder[Graph]) Build(ctx context.Context, shards []edges.Shard, how edges.Building) (built edges.Built, err error) {
	rows, err := stored(shards)
	if err != nil {
		return built, err
	}
	var g Graph
	if built.LastBad = rows.Bad.Last; how.Outside || needs.BuildingAtOnce(rows.Extent) > memory.Room() {
		outside := &edgegraph.Outside{Dir: storage.Join(cmp.Or(how.Scratch, how.Dir), "sorting"), Room: memory.Room()}
		g, built.Facts, err = b.Outside(outside, ctx, rows)
		err, built.Size = cmp.Or(err, storage.RemoveAll(ctx, outside.Dir)), outside.Size
	} else if g, built.Facts, err = b.atOnce(ctx, rows); err == nil {
		built.Size = b.Size(g)
	}
	switch noRoom := errors.Is(err, edgegraph.ErrNoRoom); {
	case noRoom && how.Measure:
		return built, nil
	case noRoom:
		return built, fault.Usage.Errorf("%w: a worker needs at least %s", err, humanize.IBytes(uint64(memory.Overhead()+built.Size.Building())))
	case err != nil:
		return built, err
	}
	stage.Count(ctx, map[string]int64{"rows_read": built.Rows.Read, "rows_bad": built.Rows.Bad, "nodes": built.Nodes, "edges": built.Edges})
	built.Digest, err = b.Store(ctx, g)
	return built, err
}

func (b Builder[Graph]) atOnce(ctx context.Context, all edgegraph.Stored) (g Graph, _ output.Facts, err error) {
	rows, release, err := all.Open(ctx)
	if err != nil {
		return g, output.Facts{}, err
	}
	defer release()
	return b.AtOnce(ctx, rows)
}

// stored returns the rows of all shards, in the order of their splits.
func stored(shards []edges.Shard) (rows edgegraph.Stored, err error) {
	slices.SortFunc(shards, func(a, b edges.Shard) int { return a.Number - b.Number })
	rows.Source = shards[0].Source
	for _, shard := range shards {
		if err := rows.Bad.Add(shard.Bad, shard.MaxBadRows); err != nil {
			return rows, err
		}
		rows.Edges, rows.Nodes = append(rows.Edges, shard.Paths...), append(rows.Nodes, shard.NodePaths...)
		rows.Add(shard.Extent)
		rows.Directed = rows.Directed || shard.Directed
	}
	return rows, nil
}
