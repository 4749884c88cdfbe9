package matrix

import (
	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
)

// Measure is a way to compare two vectors.
type Measure kernel.Term

// The measures.
const (
	Dot       = Measure(kernel.Product) // The inner product.
	SquaredL2 = Measure(kernel.Square)  // The square of the Euclidean distance.
	L1        = Measure(kernel.Gap)     // The Manhattan distance.
)

// Panel is vectors laid out to be compared with many others at once, at the speed of a matrix
// product. A few hundred suit the cache. The zero value is ready for Load.
type Panel struct {
	vectors, dim int
	stride       int // From one coordinate to the next.
	values       []float32
}

// Load makes the panel hold a copy of the rows of m.
func (p *Panel) Load(m Matrix) {
	p.vectors, p.dim = m.Rows(), m.Dim
	p.stride = Matrix{Dim: p.vectors}.Stride() | kernel.Align // An odd number of lines spreads over the cache.
	p.values = memory.Resize(p.values, p.dim*p.stride)
	j := 0
	for ; j+4 <= p.vectors; j += 4 {
		a := m.Row(j)
		b, c, d := m.Row(j + 1)[:len(a)], m.Row(j + 2)[:len(a)], m.Row(j + 3)[:len(a)]
		for k, at := 0, j; k < len(a); k, at = k+1, at+p.stride {
			to := (*[4]float32)(p.values[at : at+4])
			to[0], to[1], to[2], to[3] = a[k], b[k], c[k], d[k]
		}
	}
	for k := range p.dim {
		coordinate := p.values[k*p.stride:][:p.stride]
		for rest := j; rest < p.vectors; rest++ {
			coordinate[rest] = m.Row(rest)[k]
		}
		clear(coordinate[p.vectors:])
	}
}

// Compare returns a matrix whose row i has the measure between row i of rows and each of the panel's
// vectors. It reuses the memory of buffer, which may be empty. Equal vectors give equal bits wherever
// they lie. Calls may overlap each other.
func (p *Panel) Compare(measure Measure, rows, buffer Matrix) Matrix {
	if rows.Dim != p.dim || p.vectors == 0 {
		panic("matrix: the panel is empty, or its vectors have another length than the rows")
	}
	out := buffer.Resize(rows.Rows(), p.vectors)
	kernel.Active.Sum(kernel.Term(measure), &kernel.Block{
		Out: out.Values, OutStride: out.Stride(), A: rows.Values, AStride: rows.Stride(), AStep: 1, B: p.values, BStride: p.stride,
		Rows: out.Rows(), Columns: out.Stride(), Depth: p.dim,
	})
	out.ClearPadding()
	return out
}

// Product returns the matrix product a·b, in the memory of buffer, which may be empty.
func Product(a, b, buffer Matrix) Matrix {
	if a.Dim != b.Rows() {
		panic("matrix: the factors of a product do not fit")
	}
	return product(a.Values, a.Rows(), a.Stride(), 1, b, buffer)
}

// TransposedProduct is [Product] with a transposed: the sum of the outer products of their rows.
func TransposedProduct(a, b, buffer Matrix) Matrix {
	if a.Rows() != b.Rows() {
		panic("matrix: the factors of a product do not fit")
	}
	return product(a.Values, a.Dim, 1, a.Stride(), b, buffer)
}

func product(a []float32, rows, stride, step int, b, buffer Matrix) Matrix {
	out := buffer.Resize(rows, b.Dim)
	if b.Rows() == 0 {
		clear(out.Values)
		return out
	}
	kernel.Active.Sum(kernel.Product, &kernel.Block{
		Out: out.Values, OutStride: out.Stride(), A: a, AStride: stride, AStep: step, B: b.Values, BStride: b.Stride(),
		Rows: rows, Columns: out.Stride(), Depth: b.Rows(),
	})
	return out
}

// Resize returns a matrix of the given shape, in the memory of m if that has room. The caller must
// fill its rows; only their padding is cleared.
func (m Matrix) Resize(rows, dim int) Matrix {
	m.Dim = dim
	m.Values = memory.Resize(m.Values, rows*m.Stride())
	m.ClearPadding()
	return m
}

// ClearPadding restores the zeros after each row, where a kernel has written over them.
func (m Matrix) ClearPadding() {
	for at, stride := 0, m.Stride(); m.Dim < stride && at < len(m.Values); at += stride {
		clear(m.Values[at+m.Dim : at+stride])
	}
}
