package pipelines

import (
	"context"
	"errors"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/transforms/needs"
	"github.com/walkbeam/walkbeam/io/edgegraph"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/model/line"
	"github.com/walkbeam/walkbeam/transforms/adjacency"
	"github.com/walkbeam/walkbeam/transforms/vectors"
)

func (e Embedding) lineParams() line.Params {
	e.LINE.Refine = e.LINE.Refine && e.Training.Refine
	return e.LINE
}

// lineSteps trains LINE on the graph's edges.
func (e Embedding) lineSteps(input Edges) steps {
	var g adjacency.Graph
	params, normalize := e.lineParams(), e.Training.Normalize
	return steps{
		invalid: errors.Join(input.validate(), params.Suits(input.Graph.Directed)),
		options: input.Read,
		reading: []any{input.Read, input.Graph},
		making:  []any{params, map[string]any{"normalize": normalize}},
		read: func(ctx context.Context, r *run) (err error) {
			g, err = r.buildGraph(ctx, input, r.folder.Work(output.Graph))
			return err
		},
		need: func(r *run) need { return r.lineNeed(g.Size, params) },
		make: func(ctx context.Context, r *run) error {
			size := tableBytes(g.Nodes, params.Dim)
			if err := r.reserveModel(size, size, 0, 0); err != nil {
				return err
			}
			return r.learnTables(ctx, func(s beam.Scope, setup vectors.Setup) beam.PCollection {
				return vectors.LINE(s, beam.Create(s, g), params, setup)
			}, func(s beam.Scope, orders beam.PCollection) beam.PCollection {
				return r.written(s, vectors.Join(s, r.refined(s, orders, params.Refine)), output.Embeddings, normalize)
			})
		},
	}
}

func (r *run) lineNeed(g edgegraph.Size, params line.Params) need {
	orders := params.Orders(g.Directed)
	last := orders[len(orders)-1] // It is the larger.
	model := needs.Model{Size: g, Dim: last.Dim, Sides: 1}
	if last.Order == line.Second {
		model.Sides = 2
	}
	return r.nodeNeed(g, model, params.Dim, params.Refine)
}
