// Package walks turns a graph into a corpus of random walks.
package walks

import (
	"context"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/internal/transforms/needs"
	"github.com/walkbeam/walkbeam/internal/transforms/stage"
	"github.com/walkbeam/walkbeam/io/corpus"
	"github.com/walkbeam/walkbeam/io/edgegraph"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/model/walk"
	"github.com/walkbeam/walkbeam/transforms/adjacency"
)

func init() {
	stage.RegisterRecord[walkRange]()
	stage.RegisterRecord[corpus.Split]()
	stage.RegisterDoFn(&cutFn{})
	stage.RegisterDoFn(&generateFn{})
}

// Params configures [Generate].
type Params struct {
	Walk walk.Params // Required; start from [walk.Defaults].
	Dir  string      // Where the corpus goes. Every worker must reach it. Required.

	// Receipts, if set, is a folder of notes on finished shards, which a pipeline that is run again passes over.
	// It must belong to one input and one set of settings.
	Receipts string
}

// Generate turns a PCollection<adjacency.Graph> of one element into a PCollection<corpus.Split>,
// with one Parquet file of walks for each. It panics if params are invalid.
func Generate(s beam.Scope, graph beam.PCollection, params Params) beam.PCollection {
	s = s.Scope("walks.Generate")
	stage.Check("walks.Generate", params.Dir, params.Walk.Validate())
	ranges := stage.Spread(s, beam.ParDo(s, &cutFn{params.Walk}, graph))
	return beam.ParDo(s, &generateFn{Params: params}, ranges)
}

type walkRange struct {
	Number   int
	Graph    string
	Size     edgegraph.Size
	From, To int64
}

// cutFn cuts the corpus into files.
type cutFn struct{ Walk walk.Params }

func (fn *cutFn) ProcessElement(ctx context.Context, g adjacency.Graph, emit func(walkRange)) {
	total, size := g.Nodes*int64(fn.Walk.Walks), walksPerFile(g, fn.Walk)
	progress.Begin(ctx, "Walking", total, "walks")
	for from := int64(0); from < total; from += size {
		emit(walkRange{int(from / size), g.Path, g.Size, from, min(total, from+size)})
	}
}

// walksPerFile balances the dictionary of all ids, which each file repeats, against having enough
// files to share out.
func walksPerFile(g adjacency.Graph, params walk.Params) int64 {
	const (
		leastFiles, mostFiles   = 16, 100_000
		leastNodes, mostNodes   = 1 << 19, 1 << 27
		nodesPerDictionaryEntry = 64
	)
	total, length := g.Nodes*int64(params.Walks), int64(params.Length)
	size := min(nodesPerDictionaryEntry*g.Nodes/length, total/leastFiles+1, mostNodes/length)
	return max(size, leastNodes/length, total/mostFiles+1)
}

type generateFn struct {
	Params Params
	pool   stage.Pool[corpus.Split]
	opened stage.Shared[opened]
}

// opened is the graph, ready to be walked.
type opened struct {
	writer *corpus.Writer
	walker *walk.Walker
}

func (fn *generateFn) ProcessElement(ctx context.Context, r walkRange, _ func(corpus.Split)) error {
	need := needs.Walking(r.Size)
	filter := min(r.Size.Arcs, memory.Room()-need.Least()+r.Size.Arcs/8)
	need.Shared += filter - r.Size.Arcs/8
	return fn.pool.Go(ctx, need, func(ctx context.Context) ([]corpus.Split, error) {
		split, err := stage.Once(ctx, fn.Params.Receipts, fmt.Sprint("walks-", r.Number), func(ctx context.Context) (corpus.Split, error) {
			o, err := fn.opened.Get(func() (opened, func(), error) { return fn.open(ctx, r.Graph, filter) })
			if err != nil {
				return corpus.Split{}, err
			}
			stage.Count(ctx, map[string]int64{"walks": r.To - r.From})
			return o.writer.Write(ctx, stage.PartName(fn.Params.Dir, r.Number, ".parquet"), o.walker.Walks(r.From, r.To))
		})
		split.Number, split.Graph, split.IDs, split.IDBytes = r.Number, r.Graph, r.Size.Nodes, r.Size.IDBytes
		return []corpus.Split{split}, err
	}, &fn.opened)
}

func (fn *generateFn) FinishBundle(emit func(corpus.Split)) error {
	return fn.pool.Finish(emit)
}

func (fn *generateFn) open(ctx context.Context, path string, filterBytes int64) (o opened, release func(), err error) {
	g, release, err := stagefile.ReadGraph(ctx, path)
	if err != nil {
		return o, nil, err
	}
	if o.writer, err = corpus.NewWriter(g.IDs); err == nil {
		o.walker, err = walk.NewWithin(ctx, g.Graph, fn.Params.Walk, filterBytes)
	}
	return o, release, err
}
