package pipelines

import (
	"context"
	"errors"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/transforms/needs"
	"github.com/walkbeam/walkbeam/io/corpus"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/model/walk"
	"github.com/walkbeam/walkbeam/transforms/adjacency"
	"github.com/walkbeam/walkbeam/transforms/walks"
)

// Walk publishes a corpus of random walks, and the graph that [Train] refines with.
func Walk(ctx context.Context, job Job, input Edges, params walk.Params) (*Result, error) {
	var g adjacency.Graph
	return job.run(ctx, steps{
		command: "walk",
		invalid: errors.Join(input.validate(), params.Validate()),
		options: input.Read,
		reading: []any{input.Read, input.Graph},
		making:  []any{params},
		read: func(ctx context.Context, r *run) (err error) {
			g, err = r.buildGraph(ctx, input, r.folder.Staged(output.Graph))
			return err
		},
		need: func(*run) need { return need{fixed: max(g.Size.Building(), needs.Walking(g.Size).Least())} },
		make: func(ctx context.Context, r *run) error {
			if err := r.folder.Reserve(0, corpusBytes(g.Facts, params)); err != nil {
				return err
			}
			_, err := execute[corpus.Split](ctx, r, "walks", func(s beam.Scope) beam.PCollection {
				return walks.Generate(s, beam.Create(s, g), walks.Params{Walk: params, Dir: r.folder.Staged(output.Walks)})
			})
			return err
		},
	})
}
