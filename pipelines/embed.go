package pipelines

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/model/walk"
	"github.com/walkbeam/walkbeam/transforms/adjacency"
	"github.com/walkbeam/walkbeam/transforms/vocabulary"
	"github.com/walkbeam/walkbeam/transforms/walks"
)

// Method is a way to embed nodes.
type Method string

// The methods.
const (
	Node2Vec Method = "node2vec"
	DeepWalk Method = "deepwalk" // Node2Vec at p = q = 1.
)

// Embedding configures [Embed]. Start from [DefaultEmbedding].
type Embedding struct {
	Method    Method
	Walk      walk.Params
	Training  Training
	KeepWalks bool // Whether to publish the corpus and the graph too.
}

// DefaultEmbedding returns the settings that the command has by default.
func DefaultEmbedding() Embedding {
	return Embedding{Method: Node2Vec, Walk: walk.Defaults(), Training: DefaultTraining()}
}

func (e Embedding) validate() error {
	switch {
	case e.Method != Node2Vec && e.Method != DeepWalk:
		return fmt.Errorf("method must be node2vec or deepwalk, not %q", e.Method)
	case e.Method == DeepWalk && (e.Walk.P != 1 || e.Walk.Q != 1):
		return errors.New("deepwalk has no p or q; node2vec does")
	case e.Walk.Seed != e.Training.SkipGram.Seed:
		return errors.New("walks and training must have the same seed")
	}
	return errors.Join(e.Walk.Validate(), e.Training.SkipGram.Validate())
}

// Embed publishes one vector for each node. It gives the values of [Walk] followed by [Train].
func Embed(ctx context.Context, job Job, input Edges, e Embedding) (*Result, error) {
	var g adjacency.Graph
	place := func(r *run, table string) string {
		if e.KeepWalks {
			return r.folder.Staged(table)
		}
		return r.folder.Work(table)
	}
	return job.run(ctx, steps{
		command: "embed",
		invalid: errors.Join(input.validate(), e.validate()),
		reading: []any{input.Read, input.Graph},
		making:  []any{e.Walk, e.Training, e.Training.SkipGram, map[string]any{"method": e.Method, "keep_walks": e.KeepWalks}},
		read: func(ctx context.Context, r *run) (err error) {
			g, err = r.buildGraph(ctx, input, place(r, output.Graph))
			return err
		},
		make: func(ctx context.Context, r *run) error {
			work, tables := e.Training.bytes(g.Nodes)
			if e.KeepWalks {
				tables += corpusBytes(g.Facts, e.Walk)
			} else {
				work += corpusBytes(g.Facts, e.Walk)
			}
			if err := r.folder.Reserve(work, tables); err != nil {
				return err
			}
			return r.train(ctx, e.Training, func(s beam.Scope) beam.PCollection {
				splits := walks.Generate(s, beam.Create(s, g), walks.Params{Walk: e.Walk, Dir: place(r, output.Walks)})
				return vocabulary.Count(s, splits, vocabulary.Params{Dir: r.folder.Work("vocabulary")})
			})
		},
	})
}
