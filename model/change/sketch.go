package change

import (
	"context"
	"slices"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/internal/random"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/triples"
)

// A node's sketch is a random projection of its edges (Charikar, STOC 2002): the weighted sum of a random
// vector for each, at length one. That vector follows from the id at the far end, so the cosine of a node's
// sketches in two graphs is about the share of edges that it has in both. With no edge it is zero.

// SketchDim is the number of values in a sketch.
const SketchDim = 16

// add adds the random vector of an edge to a sketch.
func add(sketch []float32, edge uint64, weight float32) {
	stream := random.Stream(edge)
	for part := range slices.Chunk(sketch[:SketchDim], 8) {
		bits := stream.Uint64()
		for i := range part {
			part[i] += weight * (float32(int8(bits>>(8*i))) + 0.5)
		}
	}
}

func hashes(names ids.Column) []uint64 {
	all := make([]uint64, names.Len())
	for i := range all {
		all[i] = names.Hash(i)
	}
	return all
}

const nodesPerTask = 1 << 10

func finish(ctx context.Context, sketches matrix.Matrix) (matrix.Matrix, error) {
	return sketches, parallel.Ranges(ctx, sketches.Rows(), nodesPerTask, func(_, from, to int) {
		for v := from; v < to; v++ {
			matrix.SetLength(sketches.Row(v), 1)
		}
	})
}

// SketchGraph returns the sketch of each node of g, given their ids.
func SketchGraph(ctx context.Context, g *graph.Graph, names ids.Column) (matrix.Matrix, error) {
	sketches, hash, weight := matrix.New(g.Nodes(), SketchDim), hashes(names), arcWeights(g)
	err := parallel.Ranges(ctx, g.Nodes(), nodesPerTask, func(_, from, to int) {
		for v := from; v < to; v++ {
			for arc, sketch := g.Offsets[v], sketches.Row(v); arc < g.Offsets[v+1]; arc++ {
				add(sketch, hash[g.Neighbors[arc]], weight(arc))
			}
		}
	})
	for v := 0; g.Directed && v < g.Nodes(); v++ {
		for arc := g.Offsets[v]; arc < g.Offsets[v+1]; arc++ {
			add(sketches.Row(int(g.Neighbors[arc])), ^hash[v], weight(arc))
		}
	}
	if err != nil {
		return sketches, err
	}
	return finish(ctx, sketches)
}

// arcWeights returns the weight of each arc, in a unit in which no sum overflows and none rounds to nothing.
func arcWeights(g *graph.Graph) func(arc int64) float32 {
	if len(g.Weights) == 0 {
		return func(int64) float32 { return 1 }
	}
	largest := slices.Max(g.Weights)
	return func(arc int64) float32 { return float32(max(g.Weights[arc]/largest, 1e-30)) }
}

// SketchAlike returns the same sketch for each of count things, which then never count as changed.
func SketchAlike(count int) matrix.Matrix {
	return matrix.Matrix{Dim: SketchDim, Values: slices.Repeat([]float32{0.25}, count*SketchDim)}
}

// SketchTriples returns the sketch of each entity, given the ids of entities and relations.
func SketchTriples(ctx context.Context, list []triples.Triple, entities, relations ids.Column) (matrix.Matrix, error) {
	sketches, entity, relation := matrix.New(entities.Len(), SketchDim), hashes(entities), hashes(relations)
	for _, t := range list {
		add(sketches.Row(int(t.Head)), entity[t.Tail]+relation[t.Relation], 1)
		add(sketches.Row(int(t.Tail)), entity[t.Head]-relation[t.Relation], 1)
	}
	return finish(ctx, sketches)
}
