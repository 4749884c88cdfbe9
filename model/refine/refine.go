// Package refine sharpens trained vectors by spectral propagation over the graph, after ProNE
// (Zhang, Dong, Wang, Tang and Ding, IJCAI 2019, section 3.2).
//
// Each vector becomes the mean of its node's and its neighbours', which damps the graph's high
// frequencies, where the noise of sampling lies; in a sparse graph this is repeated. The result is
// turned to its principal axes, which are scaled to the square roots of their singular values, and
// rows get one common length. ProNE applies a band-pass filter first; on skip-gram vectors that costs
// 18 more products and gains nothing.
package refine

import (
	"context"
	"fmt"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/matrix"
)

// Length is the length of a refined vector. It is near that of trained ones, so that a model with
// default regularisation suits either.
const Length = 1.5

const rowsPerTask = 256

// Refine returns the refined form of vectors, which has a row for each node of g. A row of zeros stays one.
func Refine(ctx context.Context, g *graph.Graph, vectors matrix.Matrix) (matrix.Matrix, error) {
	if vectors.Rows() != g.Nodes() {
		return matrix.Matrix{}, fmt.Errorf("%d vectors for a graph of %d nodes", vectors.Rows(), g.Nodes())
	}
	g, err := g.Undirected(ctx)
	if err != nil {
		return matrix.Matrix{}, err
	}
	refined, err := Propagate(ctx, g, vectors, Steps(g))
	if err != nil {
		return matrix.Matrix{}, err
	}
	moments := NewMoments(g, vectors.Dim)
	if err := moments.Add(ctx, 0, refined); err != nil {
		return matrix.Matrix{}, err
	}
	axes, err := moments.Axes()
	if err != nil {
		return matrix.Matrix{}, err
	}
	return refined, Turn(ctx, refined, axes)
}

// Turn takes propagated rows to the axes of [Moments.Axes], and gives them their length.
func Turn(ctx context.Context, rows, axes matrix.Matrix) error {
	turned := make([]matrix.Matrix, parallel.Workers())
	return parallel.Ranges(ctx, rows.Rows(), rowsPerTask, func(worker, from, to int) {
		turned[worker] = matrix.Product(rows.Slice(from, to), axes, turned[worker])
		copy(rows.Slice(from, to).Values, turned[worker].Values)
		for v := from; v < to; v++ {
			matrix.SetLength(rows.Row(v), Length)
		}
	})
}
