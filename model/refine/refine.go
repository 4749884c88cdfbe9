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
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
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
	g, err := g.Undirected(ctx) // Who points at a node says as much about it as whom it points at.
	if err != nil {
		return matrix.Matrix{}, err
	}
	refined, err := propagate(ctx, g, vectors, stepsFor(g))
	if err != nil {
		return matrix.Matrix{}, err
	}
	moments, err := secondMoments(ctx, g, refined)
	if err != nil {
		return matrix.Matrix{}, err
	}
	axes, err := scaledAxes(moments)
	if err != nil {
		return matrix.Matrix{}, err
	}
	every := matrix.Every(vectors.Dim)
	return refined, parallel.Ranges(ctx, g.Nodes(), rowsPerTask, func(_, from, to int) {
		before := make([]float32, vectors.Dim)
		for v := from; v < to; v++ {
			copy(before, refined.Row(v))
			kernel.Active.Combine(refined.Padded(v), axes.Values, axes.Stride(), every, before)
			matrix.SetLength(refined.Row(v), Length)
		}
	})
}

// secondMoments returns the sum of each row's outer product with itself. A row counts once for each
// vector in its mean, since the mean of more is less noisy.
func secondMoments(ctx context.Context, g *graph.Graph, rows matrix.Matrix) (*mat.SymDense, error) {
	const block = 64 // Rows summed in float32 at once. They stay in the first-level cache.
	dim, every := rows.Dim, matrix.Every(block)
	// Stripes are summed apart and then in order, so that the threads have no say in the rounding.
	stripes := make([][]float64, min(max(1, (1<<22)/(dim*dim)), 64, 1+rows.Rows()/(4*block)))
	err := parallel.For(ctx, len(stripes), func(_, stripe int) error {
		sums, partial := make([]float64, dim*dim), memory.Make[float32](rows.Stride())
		var weights, factors [block]float32
		for from := stripe * block; from < rows.Rows() && ctx.Err() == nil; from += len(stripes) * block {
			part := rows.Slice(from, min(from+block, rows.Rows()))
			count, stride := part.Rows(), part.Stride()
			for k := range count {
				weights[k] = float32(len(g.From(int32(from+k))) + 1)
			}
			for i := range dim {
				for k := range count {
					factors[k] = weights[k] * part.Values[k*stride+i]
				}
				kernel.Active.Combine(partial, part.Values, stride, every[:count], factors[:])
				for j := i; j < dim; j++ {
					sums[i*dim+j] += float64(partial[j])
				}
			}
		}
		stripes[stripe] = sums
		return nil
	})
	total := make([]float64, dim*dim)
	for _, sums := range stripes {
		for i, sum := range sums {
			total[i] += sum
		}
	}
	return mat.NewSymDense(dim, total), err
}

// scaledAxes returns the matrix that takes rows to their principal axes, the largest first.
func scaledAxes(moments *mat.SymDense) (matrix.Matrix, error) {
	var eigen mat.EigenSym
	if !eigen.Factorize(moments, true) {
		return matrix.Matrix{}, errors.New("the vectors have no principal axes")
	}
	var directions mat.Dense
	eigen.VectorsTo(&directions)
	values := eigen.Values(nil) // Ascending; the squares of the singular values.
	dim := len(values)
	axes, largest := matrix.New(dim, dim), values[dim-1]
	for axis := 0; axis < dim && largest > 0; axis++ {
		const floor = 1e-6 // Smaller values are lost in the rounding of the sums.
		scale := 1 / math.Sqrt(math.Sqrt(max(values[dim-1-axis]/largest, floor)))
		for i := range dim {
			axes.Row(i)[axis] = float32(scale * directions.At(i, dim-1-axis))
		}
	}
	return axes, nil
}
