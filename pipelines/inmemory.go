package pipelines

import (
	"context"
	"iter"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/line"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/refine"
	"github.com/walkbeam/walkbeam/model/skipgram"
	"github.com/walkbeam/walkbeam/model/walk"
)

// Vectors returns what [Embed] would publish for a graph in memory, at the given seed. It runs no
// pipeline and writes nothing.
func (e Embedding) Vectors(ctx context.Context, g *graph.Graph, seed uint64) (vectors matrix.Matrix, err error) {
	e = e.Seeded(seed)
	if err := e.validate(); err != nil {
		return vectors, fault.Usage.Wrap(err)
	}
	switch e.Method {
	case Node2Vec, DeepWalk:
		vectors, err = e.walkAndTrain(ctx, g)
	case LINE:
		vectors, err = e.trainLINE(ctx, g)
	default:
		err = fault.Usage.Errorf("method must be node2vec, deepwalk or line here, not %q; eval triples scores transe", e.Method)
	}
	if err == nil && e.Training.Normalize {
		vectors = vectors.Normalized()
	}
	return vectors, err
}

func (e Embedding) trainLINE(ctx context.Context, g *graph.Graph) (matrix.Matrix, error) {
	params := e.lineParams()
	params.Order = params.Order.For(g.Directed)
	if err := params.Suits(g.Directed); err != nil {
		return matrix.Matrix{}, fault.Usage.Wrap(err)
	}
	result, err := line.Train(ctx, g, params)
	return result.Vectors, err
}

func (e Embedding) walkAndTrain(ctx context.Context, g *graph.Graph) (matrix.Matrix, error) {
	walker, err := walk.New(ctx, g, e.Walk)
	if err != nil {
		return matrix.Matrix{}, err
	}
	corpus := skipgram.Corpus{Counts: make([]int64, g.Nodes())}
	if corpus.Walks, err = holdWalks(ctx, walker, e.Walk.Length); err != nil {
		return matrix.Matrix{}, err
	}
	for batch, err := range corpus.Walks {
		if err != nil {
			return matrix.Matrix{}, err
		}
		batch.Count(corpus.Counts)
	}
	result, err := skipgram.Train(ctx, corpus, e.Training.SkipGram)
	if err != nil || !e.Training.Refine {
		return result.Vectors, err
	}
	return refine.Refine(ctx, g, result.Vectors)
}

// holdWalks returns a walker's corpus. The first half gigabyte is drawn once, on all cores, and any more
// each time that it is read.
func holdWalks(ctx context.Context, walker *walk.Walker, length int) (iter.Seq2[*walk.Batch, error], error) {
	const heldNodes = 1 << 27
	count := int(min(walker.Count(), int64(heldNodes/length)))
	held, err := walker.Collect(ctx, count)
	return func(yield func(*walk.Batch, error) bool) {
		for i := range held {
			if !yield(&held[i], nil) {
				return
			}
		}
		for batch := range walker.Walks(int64(count), walker.Count()) {
			if !yield(batch, context.Cause(ctx)) {
				return
			}
		}
	}, err
}
