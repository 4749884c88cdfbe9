package classify

import (
	"context"
	"math"
	"slices"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/model/matrix"
)

// kernelMatrix is a kernel between every two examples. Its scale follows the data, so that one grid of
// costs suits any vectors: for [RBF] it is exp(-d² / the median d²).
type kernelMatrix struct {
	gram   matrix.Matrix
	method Method
	centre []float32
	panels []matrix.Panel // Of the examples, centred.
	unit   float32
}

const panelRows = 128

func newKernelMatrix(ctx context.Context, method Method, x matrix.Matrix) (*kernelMatrix, error) {
	n := x.Rows()
	k := &kernelMatrix{gram: matrix.New(n, n), method: method, panels: make([]matrix.Panel, (n+panelRows-1)/panelRows)}
	k.centre, _ = moments(x)
	x = k.centred(x)
	err := parallel.Ranges(ctx, n, panelRows, func(_, from, to int) { k.panels[from/panelRows].Load(x.Slice(from, to)) })
	if err == nil {
		err = parallel.Ranges(ctx, n, panelRows, func(_, from, to int) { k.measure(x.Slice(from, to), k.gram.Slice(from, to)) })
	}
	if err != nil {
		return nil, err
	}
	k.unit = max(k.typical(), 1e-12)
	return k, parallel.Ranges(ctx, n, panelRows, func(_, from, to int) { k.finish(k.gram.Slice(from, to)) })
}

// against returns the kernel between each row of x and each example.
func (k *kernelMatrix) against(x matrix.Matrix) matrix.Matrix {
	out := matrix.New(x.Rows(), k.gram.Dim)
	k.measure(k.centred(x), out)
	k.finish(out)
	return out
}

func (k *kernelMatrix) centred(x matrix.Matrix) matrix.Matrix {
	x.Values = slices.Clone(x.Values)
	for i := range x.Rows() {
		row := x.Row(i)
		for j, mean := range k.centre {
			row[j] -= mean
		}
	}
	return x
}

func (k *kernelMatrix) measure(x, out matrix.Matrix) {
	measure, block := matrix.SquaredL2, matrix.Matrix{}
	if k.method == Linear {
		measure = matrix.Dot
	}
	for p := range k.panels {
		block = k.panels[p].Compare(measure, x, block)
		for i := range x.Rows() {
			copy(out.Row(i)[p*panelRows:], block.Row(i))
		}
	}
}

// typical returns the mean squared length for [Linear], and else the median of a sample of distances.
func (k *kernelMatrix) typical() (unit float32) {
	n := k.gram.Dim
	if k.method == Linear {
		for i := range n {
			unit += k.gram.Row(i)[i] / float32(n)
		}
		return unit
	}
	const most = 1 << 17
	var sample []float32
	for i, step := 0, 1+n*n/most; i < n; i++ {
		for j := i * 7 % step; j < n; j += step {
			sample = append(sample, k.gram.Row(i)[j])
		}
	}
	slices.Sort(sample)
	return sample[len(sample)/2]
}

func (k *kernelMatrix) finish(measures matrix.Matrix) {
	for i := range measures.Rows() {
		row := measures.Row(i)
		for j, value := range row {
			if row[j] = value / k.unit; k.method == RBF {
				row[j] = float32(math.Exp(-float64(min(row[j], 80)))) // Smaller values would be slow subnormal numbers.
			}
		}
	}
}

// moments returns the mean and the standard deviation of each column.
func moments(x matrix.Matrix) (means, deviations []float32) {
	sums, squares, n := make([]float64, x.Dim), make([]float64, x.Dim), float64(x.Rows())
	for i := range x.Rows() {
		for j, value := range x.Row(i) {
			sums[j] += float64(value)
			squares[j] += float64(value) * float64(value)
		}
	}
	for j, sum := range sums {
		means = append(means, float32(sum/n))
		deviations = append(deviations, float32(math.Sqrt(max(0, squares[j]/n-sum*sum/n/n))))
	}
	return means, deviations
}
