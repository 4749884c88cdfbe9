package refine

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/matrix"
)

// Block is how many rows are summed in float32 at once.
const Block = 256

// Moments is the sum of each propagated row's outer product with itself. A row counts once for each
// vector in its mean, since the mean of more is less noisy.
type Moments struct {
	graph *graph.Graph
	dim   int

	// Blocks are dealt to stripes, which are summed apart and then in order. So neither the threads nor
	// the calls of Add have a say in the rounding.
	stripes [][]float64
}

// NewMoments returns the moments of no rows.
func NewMoments(g *graph.Graph, dim int) *Moments {
	m := &Moments{g, dim, make([][]float64, min(max(1, (1<<20)/(dim*dim)), 64, 1+g.Nodes()/(4*Block)))}
	for i := range m.stripes {
		m.stripes[i] = make([]float64, dim*dim)
	}
	return m
}

// Add takes in the rows of the nodes from first on, which is a multiple of [Block].
func (m *Moments) Add(ctx context.Context, first int, rows matrix.Matrix) error {
	return parallel.Each(ctx, len(m.stripes), func(_, start int) {
		var weighted, product matrix.Matrix
		sums := m.stripes[(first/Block+start)%len(m.stripes)]
		for from := start * Block; from < rows.Rows() && ctx.Err() == nil; from += len(m.stripes) * Block {
			part := rows.Slice(from, min(from+Block, rows.Rows()))
			weighted = weighted.Resize(part.Rows(), m.dim)
			for k := range part.Rows() {
				kernel.Active.Blend(weighted.Padded(k), weight(len(m.graph.From(int32(first+from+k)))), part.Padded(k), 0, part.Padded(k))
			}
			product = matrix.TransposedProduct(weighted, part, product)
			for i := range m.dim {
				for j, value := range product.Row(i)[i:] {
					sums[i*m.dim+i+j] += float64(value)
				}
			}
		}
	})
}

func weight(arcs int) float32 { return float32(arcs + 1) }

// Axes returns the matrix that takes rows to their principal axes, the largest first.
func (m *Moments) Axes() (matrix.Matrix, error) {
	total := make([]float64, m.dim*m.dim)
	for _, sums := range m.stripes {
		floats.Add(total, sums)
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(m.dim, total), true) {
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
