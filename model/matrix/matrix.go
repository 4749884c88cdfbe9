// Package matrix holds one vector for each node.
package matrix

import (
	"math"
	"slices"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
)

// MaxDim is the most values that a vector may have.
const MaxDim = 4096

// Matrix is a table of vectors. Each row is padded with zeros to whole cache lines.
type Matrix struct {
	Dim    int
	Values []float32
}

// New returns a matrix of zeros.
func New(rows, dim int) Matrix {
	m := Matrix{Dim: dim}
	m.Values = memory.Make[float32](rows * m.Stride())
	return m
}

// InstructionSet names the kernels that compute vectors on this processor: avx512, avx2, neon or go.
// Vectors are the same bit for bit wherever it is the same.
func InstructionSet() string { return kernel.Active.Name }

// Stride returns the number of values from one row to the next.
func (m Matrix) Stride() int { return (m.Dim + kernel.Align - 1) &^ (kernel.Align - 1) }

// Rows returns the number of vectors.
func (m Matrix) Rows() int { return len(m.Values) / m.Stride() }

// Row returns vector i.
func (m Matrix) Row(i int) []float32 { return m.Values[i*m.Stride():][:m.Dim] }

// Padded returns vector i with its padding.
func (m Matrix) Padded(i int) []float32 { return m.Slice(i, i+1).Values }

// Slice returns a view of the rows from from up to to.
func (m Matrix) Slice(from, to int) Matrix {
	return Matrix{m.Dim, m.Values[from*m.Stride() : to*m.Stride()]}
}

// Length returns the Euclidean length of v. It is finite if all of v is.
func Length(v []float32) float64 {
	var squares float64
	for _, x := range v {
		squares += float64(x) * float64(x)
	}
	return math.Sqrt(squares)
}

// SetLength scales v to the given length, unless it is zero.
func SetLength(v []float32, length float64) {
	if now := Length(v); now > 0 {
		scale := length / now
		for i, x := range v {
			v[i] = float32(float64(x) * scale)
		}
	}
}

// Normalized returns a copy in which each row that is not zero has length one.
func (m Matrix) Normalized() Matrix {
	unit := Matrix{m.Dim, slices.Clone(m.Values)}
	for i := range unit.Rows() {
		SetLength(unit.Row(i), 1)
	}
	return unit
}

// Finite reports whether no value is infinite or NaN.
func Finite(values []float32) bool {
	const exponent, carry = 0xff << 23, 1 << 23
	var flags uint32
	for _, value := range values {
		flags |= math.Float32bits(value)&exponent + carry // Only a full exponent carries into the sign.
	}
	return flags>>31 == 0
}

// IsZero reports whether all of v is.
func IsZero(v []float32) bool { return !slices.ContainsFunc(v, func(x float32) bool { return x != 0 }) }
