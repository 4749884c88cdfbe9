// Package edges reads edge tables into shards.
package edges

import (
	"context"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/transforms/needs"
	"github.com/walkbeam/walkbeam/internal/transforms/stage"
	"github.com/walkbeam/walkbeam/io/edgegraph"
	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/table"
)

func init() {
	stage.RegisterRecord[edgetable.Split]()
	stage.RegisterRecord[Shard]()
	stage.RegisterDoFn(&readFn{})
}

// Shard is the good rows of one split.
type Shard struct {
	Number int      // Of the split.
	Source string   // The file that they came from.
	Paths  []string // Files that [stagefile.ReadEdges] reads.

	// NodePaths are files that [stagefile.ReadNodes] reads, of nodes that exist even if no row names them.
	NodePaths []string

	Extent     edgegraph.Extent
	Bad        table.BadRows
	MaxBadRows int64 // Over all shards.
	Directed   bool  // See [edgetable.Plan.Directed].
}

// Params configures [Read].
type Params struct {
	Options edgetable.Options // Those that the splits were planned with.
	Dir     string            // Where the shards go. Every worker must reach it. Required.
}

// Read turns the splits of an [edgetable.Plan], a PCollection<edgetable.Split>, into a
// PCollection<Shard>. It panics if params are invalid.
func Read(s beam.Scope, splits beam.PCollection, params Params) beam.PCollection {
	s = s.Scope("edges.Read")
	stage.Check("edges.Read", params.Dir, params.Options.Validate())
	return beam.ParDo(s, &readFn{Params: params}, stage.Spread(s, splits))
}

type readFn struct {
	Params Params
	pool   stage.Pool[Shard]
}

func (fn *readFn) ProcessElement(ctx context.Context, split edgetable.Split, _ func(Shard)) error {
	return fn.pool.Go(ctx, needs.Reading(), func(ctx context.Context) ([]Shard, error) {
		shard, err := fn.read(ctx, split)
		return []Shard{shard}, err
	})
}

func (fn *readFn) FinishBundle(emit func(Shard)) error { return fn.pool.Finish(emit) }

func (fn *readFn) read(ctx context.Context, split edgetable.Split) (shard Shard, err error) {
	shard = Shard{Number: split.Number, Source: split.Path, MaxBadRows: fn.Params.Options.MaxBadRows, Directed: split.Directed}
	var held edgetable.Rows
	addPath := func(paths *[]string) string {
		path := stage.PartName(fn.Params.Dir, split.Number, fmt.Sprintf("-%d.arrow", len(shard.Paths)+len(shard.NodePaths)))
		*paths = append(*paths, path)
		return path
	}
	flush := func() (err error) {
		defer held.Reset()
		if shard.Extent.Add(edgegraph.ExtentOf(held)); held.Len() > 0 {
			err = stagefile.WriteEdges(ctx, addPath(&shard.Paths), held)
		}
		if err == nil && held.Nodes.Len() > 0 {
			err = stagefile.WriteNodes(ctx, addPath(&shard.NodePaths), held.Nodes)
		}
		return err
	}
	shard.Bad, err = edgetable.Read(ctx, split, fn.Params.Options, func(rows edgetable.Rows) error {
		if held.Append(rows); held.Len()+held.Nodes.Len() < edgegraph.ChunkRows {
			return nil
		}
		return flush()
	})
	if err == nil {
		err = flush()
	}
	return shard, err
}
