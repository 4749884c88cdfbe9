package pipelines

import (
	"context"
	"errors"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/transforms/adjacency"
	"github.com/walkbeam/walkbeam/transforms/vectors"
)

// lineSteps trains LINE on the graph's edges.
func (e Embedding) lineSteps(input Edges) steps {
	var g adjacency.Graph
	params, normalize := e.LINE, e.Training.Normalize
	return steps{
		invalid: errors.Join(input.validate(), params.Suits(input.Graph.Directed)),
		reading: []any{input.Read, input.Graph},
		making:  []any{params, map[string]any{"normalize": normalize}},
		read: func(ctx context.Context, r *run) (err error) {
			g, err = r.buildGraph(ctx, input, r.folder.Work(output.Graph))
			return err
		},
		make: func(ctx context.Context, r *run) error {
			size := tableBytes(g.Nodes, params.Dim)
			if err := r.folder.Reserve(size, size); err != nil {
				return err
			}
			return r.stageVectors(ctx, func(s beam.Scope) beam.PCollection {
				model := vectors.TrainLINE(s, beam.Create(s, g), vectors.LINEParams{LINE: params, Dir: r.folder.Work("model")})
				return vectors.Write(s, model, vectors.WriteParams{Normalize: normalize, Dir: r.folder.Staged(output.Embeddings)})
			})
		},
	}
}
