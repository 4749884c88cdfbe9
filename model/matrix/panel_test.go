package matrix_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/walkbeam/walkbeam/model/matrix"
)

func gaussian(rng *rand.Rand, rows, dim int) matrix.Matrix {
	m := matrix.New(rows, dim)
	for i := range rows * dim {
		m.Row(i / dim)[i%dim] = float32(rng.NormFloat64())
	}
	return m
}

// checkSums compares each value of got with the sum over k of term, and its padding with zero.
func checkSums(t *testing.T, got matrix.Matrix, rows, columns, depth int, term func(i, j, k int) float32) {
	t.Helper()
	if got.Rows() != rows || got.Dim != columns {
		t.Fatalf("%d by %d values, want %d by %d", got.Rows(), got.Dim, rows, columns)
	}
	for i := range rows {
		for j, value := range got.Padded(i) {
			var want float64
			for k := 0; k < depth && j < columns; k++ {
				want += float64(term(i, j, k))
			}
			if !(math.Abs(float64(value)-want) < 1e-3) {
				t.Fatalf("value %d, %d of %d by %d is %g, want %g", i, j, rows, columns, value, want)
			}
		}
	}
}

func TestCompareGivesEachMeasure(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var panel matrix.Panel
	var got matrix.Matrix
	for measure, term := range map[matrix.Measure]func(a, b float32) float32{
		matrix.Dot:       func(a, b float32) float32 { return a * b },
		matrix.SquaredL2: func(a, b float32) float32 { return (a - b) * (a - b) },
		matrix.L1:        func(a, b float32) float32 { return max(a-b, b-a) },
	} {
		for range 30 {
			dim := 1 + rng.IntN(40)
			held, rows := gaussian(rng, 1+rng.IntN(100), dim), gaussian(rng, rng.IntN(10), dim)
			panel.Load(held)
			got = panel.Compare(measure, rows, got)
			checkSums(t, got, rows.Rows(), held.Rows(), dim, func(i, j, k int) float32 { return term(rows.Row(i)[k], held.Row(j)[k]) })
		}
	}
}

func TestProductsFollowTheirDefinitions(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var got matrix.Matrix
	for range 30 {
		rows, columns, depth := 1+rng.IntN(20), 1+rng.IntN(90), 1+rng.IntN(20)
		a, turned, b := gaussian(rng, rows, depth), gaussian(rng, depth, rows), gaussian(rng, depth, columns)
		got = matrix.Product(a, b, got)
		checkSums(t, got, rows, columns, depth, func(i, j, k int) float32 { return a.Row(i)[k] * b.Row(k)[j] })
		got = matrix.TransposedProduct(turned, b, got)
		checkSums(t, got, rows, columns, depth, func(i, j, k int) float32 { return turned.Row(k)[i] * b.Row(k)[j] })
	}
	checkSums(t, matrix.TransposedProduct(matrix.New(0, 2), matrix.New(0, 3), got), 2, 3, 0, nil)
}

func ExamplePanel() {
	points := matrix.New(3, 2)
	copy(points.Row(1), []float32{3, 4})
	copy(points.Row(2), []float32{1, 0})

	var panel matrix.Panel
	panel.Load(points)
	distances := panel.Compare(matrix.SquaredL2, points.Slice(0, 2), matrix.Matrix{})
	fmt.Println(distances.Row(0), distances.Row(1))
	// Output: [0 25 1] [25 0 20]
}
