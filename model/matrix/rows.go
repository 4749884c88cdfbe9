package matrix

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/walkbeam/walkbeam/model/internal/kernel"
)

// Take returns a copy of the given rows, in the memory of buffer, which may be empty. A negative
// number, such as ids.Absent, gives a row of zeros.
func (m Matrix) Take(rows []int32, buffer Matrix) Matrix {
	out := buffer.Resize(len(rows), m.Dim)
	for i, row := range rows {
		if row < 0 {
			clear(out.Row(i))
		} else {
			copy(out.Row(i), m.Row(int(row)))
		}
	}
	return out
}

// Every returns the row numbers from 0 to n-1.
func Every(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// Sample returns all of values, or a uniform sample of them in their order if there are more than most.
func Sample[T any](values []T, most int, seed uint64) []T {
	if len(values) <= most {
		return values
	}
	rng, sample := rand.New(rand.NewPCG(seed, uint64(most))), make([]T, 0, most)
	for i, value := range values {
		if rng.IntN(len(values)-i) < most-len(sample) {
			sample = append(sample, value)
		}
	}
	return sample
}

// Mean sets padded, which has the length of a padded row, to the mean of the given rows.
func (m Matrix) Mean(rows []int32, padded []float32) {
	for _, row := range rows {
		_ = m.Values[int(row)*m.Stride()] // The kernel checks no bounds.
	}
	shares := slices.Repeat([]float32{1 / float32(len(rows))}, len(rows))
	kernel.Active.Combine(padded[:m.Stride()], m.Values, m.Stride(), rows, shares)
}

// Cosine returns the cosine of the angle between two vectors, or zero if either is zero.
func Cosine(a, b []float32) float32 {
	var ab, aa, bb float64
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	return float32(ab / max(math.Sqrt(aa*bb), math.SmallestNonzeroFloat64))
}

// SetColumns copies each row of part into that of m, from the given column on.
func (m Matrix) SetColumns(column int, part Matrix) {
	for i := range part.Rows() {
		copy(m.Row(i)[column:], part.Row(i))
	}
}

// ZeroRows counts the rows that are all zeros.
func (m Matrix) ZeroRows() (count int64) {
	for i := range m.Rows() {
		if IsZero(m.Row(i)) {
			count++
		}
	}
	return count
}
