// Package walks turns a graph into a corpus of random walks.
package walks

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/corpus"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/model/walk"
	"github.com/walkbeam/walkbeam/transforms/adjacency"
	"github.com/walkbeam/walkbeam/transforms/stage"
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
}

// Generate turns a PCollection<adjacency.Graph> of one element into a PCollection<corpus.Split>,
// with one Parquet file of walks for each. It panics if params are invalid.
func Generate(s beam.Scope, graph beam.PCollection, params Params) beam.PCollection {
	s = s.Scope("walks.Generate")
	stage.Check("walks.Generate", params.Dir, params.Walk.Validate())
	ranges := beam.Reshuffle(s, beam.ParDo(s, &cutFn{params.Walk}, graph))
	return beam.ParDo(s, &generateFn{Params: params}, ranges)
}

type walkRange struct {
	Number   int
	Graph    string
	From, To int64
}

// cutFn cuts the corpus into files.
type cutFn struct{ Walk walk.Params }

func (fn *cutFn) ProcessElement(ctx context.Context, g adjacency.Graph, emit func(walkRange)) {
	total, size := g.Nodes*int64(fn.Walk.Walks), walksPerFile(g, fn.Walk)
	progress.Begin(ctx, "Walking", total, "walks")
	for from := int64(0); from < total; from += size {
		emit(walkRange{int(from / size), g.Path, from, min(total, from+size)})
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

// generateFn maps the graph and prepares its walker once for a bundle.
type generateFn struct {
	Params Params

	pool    stage.Pool[corpus.Split]
	writer  *corpus.Writer
	walker  *walk.Walker
	release func()
}

func (fn *generateFn) ProcessElement(ctx context.Context, r walkRange, _ func(corpus.Split)) error {
	if fn.walker == nil {
		if err := stage.Do(ctx, func() error { return fn.open(ctx, r.Graph) }); err != nil {
			return err
		}
	}
	stage.Count(ctx, map[string]int64{"walks": r.To - r.From})
	err := fn.pool.Go(ctx, func(ctx context.Context) ([]corpus.Split, error) {
		path := stage.PartName(fn.Params.Dir, r.Number, ".parquet")
		split, err := fn.writer.Write(ctx, path, fn.walker.Walks(r.From, r.To))
		split.Number, split.Graph = r.Number, r.Graph
		return []corpus.Split{split}, err
	})
	if err != nil {
		fn.close()
	}
	return err
}

func (fn *generateFn) FinishBundle(emit func(corpus.Split)) error {
	defer fn.close()
	return fn.pool.Finish(emit)
}

func (fn *generateFn) open(ctx context.Context, path string) (err error) {
	var g stagefile.Graph
	if g, fn.release, err = stagefile.ReadGraph(ctx, path); err != nil {
		return err
	}
	if fn.writer, err = corpus.NewWriter(g.IDs); err == nil {
		fn.walker, err = walk.New(ctx, g.Graph, fn.Params.Walk)
	}
	if err != nil {
		fn.close()
	}
	return err
}

func (fn *generateFn) close() {
	if fn.release != nil {
		fn.release()
	}
	fn.writer, fn.walker, fn.release = nil, nil, nil
}
