package pipelines

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/transforms/needs"
	"github.com/walkbeam/walkbeam/io/edgegraph"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/model/line"
	"github.com/walkbeam/walkbeam/model/skipgram"
	"github.com/walkbeam/walkbeam/model/transe"
	"github.com/walkbeam/walkbeam/model/walk"
	"github.com/walkbeam/walkbeam/transforms/adjacency"
	"github.com/walkbeam/walkbeam/transforms/vectors"
	"github.com/walkbeam/walkbeam/transforms/vocabulary"
	"github.com/walkbeam/walkbeam/transforms/walks"
)

// Method is a way to embed nodes.
type Method string

// The methods.
const (
	Node2Vec Method = "node2vec"
	DeepWalk Method = "deepwalk" // Node2Vec at p = q = 1.
	LINE     Method = "line"
	TransE   Method = "transe" // It reads triples, and publishes the vectors of their relations too.
)

// Methods lists the methods' names.
func Methods() []string {
	return []string{string(Node2Vec), string(DeepWalk), string(LINE), string(TransE)}
}

// Embedding configures [Embed]. Start from [DefaultEmbedding]. A method ignores the others' fields.
type Embedding struct {
	Method Method

	// For Node2Vec and DeepWalk.
	Walk      walk.Params
	Training  Training // Its Refine and Normalize hold for LINE too.
	KeepWalks bool     // Whether to publish the corpus and the graph too.

	LINE line.Params

	TransE transe.Params
	Valid  []string // Files, folders and globs of triples that TransE stops by; see [transe.Facts].
}

// DefaultEmbedding returns the settings that the command has by default.
func DefaultEmbedding() Embedding {
	return Embedding{Method: Node2Vec, Walk: walk.Defaults(), Training: DefaultTraining(), LINE: line.Defaults(), TransE: transe.Defaults()}
}

// Seeded returns e with one seed for all that is random.
func (e Embedding) Seeded(seed uint64) Embedding {
	e.Walk.Seed, e.Training.SkipGram.Seed, e.LINE.Seed, e.TransE.Seed = seed, seed, seed, seed
	return e
}

var errSeeds = errors.New("walks and training must have the same seed, which the method Seeded gives them")

// Embed publishes one vector for each node. With Node2Vec or DeepWalk it gives the values of [Walk]
// followed by [Train].
func Embed(ctx context.Context, job Job, input Edges, e Embedding) (*Result, error) {
	var s steps
	var err error
	if e.Valid, err = job.sharedPaths(e.Valid...); err != nil {
		return nil, err
	}
	switch e.Method {
	case Node2Vec, DeepWalk:
		s = e.walkSteps(input)
	case LINE:
		s = e.lineSteps(input)
	case TransE:
		s = e.transESteps(input.Read)
	}
	s.command, s.trains, s.invalid = "embed", true, errors.Join(s.invalid, e.validate())
	s.making = append(s.making, map[string]any{"method": e.Method})
	return job.run(ctx, s)
}

func (e Embedding) validate() error {
	switch {
	case e.Method == LINE:
		return e.LINE.Validate()
	case e.Method == TransE:
		return e.TransE.Validate()
	case e.Method != Node2Vec && e.Method != DeepWalk:
		return fmt.Errorf("method must be one of %s, not %q", strings.Join(Methods(), ", "), e.Method)
	case e.Method == DeepWalk && (e.Walk.P != 1 || e.Walk.Q != 1):
		return errors.New("deepwalk has no p or q; node2vec does")
	case e.Walk.Seed != e.Training.SkipGram.Seed:
		return errSeeds
	}
	return errors.Join(e.Walk.Validate(), e.Training.SkipGram.Validate())
}

// walkSteps walks the graph, and trains skip-gram on the walks.
func (e Embedding) walkSteps(input Edges) steps {
	var g adjacency.Graph
	return steps{
		invalid: input.validate(),
		options: input.Read,
		reading: []any{input.Read, input.Graph},
		making:  []any{e.Walk, e.Training, e.Training.SkipGram, map[string]any{"keep_walks": e.KeepWalks}},
		read: func(ctx context.Context, r *run) (err error) {
			dir := r.folder.Work(output.Graph)
			if e.KeepWalks {
				dir = r.folder.Staged(output.Graph)
			}
			g, err = r.buildGraph(ctx, input, dir)
			return err
		},
		need: func(r *run) need { return r.walksNeed(g.Size, e.Training) },
		make: func(ctx context.Context, r *run) error {
			start, err := r.walkAndCount(g, e.Walk, e.Training.SkipGram, e.KeepWalks)
			if err != nil {
				return err
			}
			return r.learnTables(ctx, start, r.finishTraining(e.Training))
		},
	}
}

// walksNeed returns that of walking a graph and training on the walks.
func (r *run) walksNeed(g edgegraph.Size, t Training) need {
	n := r.corpusNeed(g, t)
	n.fixed = max(n.fixed, needs.Walking(g).Least())
	return n
}

// walkAndCount reserves the disk space for walking a graph and training on the walks, and returns how [learn]
// starts that. An update walks only as much as the change is worth.
func (r *run) walkAndCount(g adjacency.Graph, params walk.Params, skipGram skipgram.Params, keep bool) (start, error) {
	if r.update != nil {
		params = params.Shrunk(r.update.Share(), skipGram.Window+1)
	}
	receipts, dir, size := r.folder.Kept("receipts"), r.folder.Kept(output.Walks), corpusBytes(g.Facts, params)
	work, tables := size, uint64(0)
	if keep {
		dir, work, tables = r.folder.Staged(output.Walks), 0, size
	}
	return func(s beam.Scope, setup vectors.Setup) beam.PCollection {
		splits := walks.Generate(s, beam.Create(s, g), walks.Params{Walk: params, Dir: dir, Receipts: receipts})
		counted := vocabulary.Count(s, splits, vocabulary.Params{Dir: r.folder.Kept("vocabulary"), Receipts: receipts})
		return vectors.SkipGram(s, counted, skipGram, setup)
	}, r.reserveSkipGram(g.Nodes, corpusTokens(g.Facts, params), skipGram.Dim, work, tables)
}
