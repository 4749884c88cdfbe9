package transe

import (
	"math"
	"slices"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/matrix"
)

// batch computes the gradient of a few triples. Each asks two questions: which entity lies at the
// point head + relation, and which at tail - relation.
type batch struct {
	objective

	// vectors has the heads, the tails, the negatives and the relations. gradients receives the same.
	vectors, gradients matrix.Matrix

	points matrix.Matrix // Of the questions: for the tails, then for the heads.
	gaps   matrix.Matrix // Head + relation - tail, which becomes the gradient of its length.
	panel  matrix.Panel

	// weights has, for each question, its distance to each negative, which becomes how hard the loss
	// pushes the two apart. For norm 2 that is per unit of their distance.
	weights       matrix.Matrix
	sums          []float32     // Of each row of weights.
	pulls         []float32     // How hard the loss shortens each gap.
	ones, columns matrix.Matrix // A row of ones, and its product with weights.
}

// differentiate fills the gradients, and returns the loss summed over the questions. places says
// where each head and then each tail is among the negatives.
func (b *batch) differentiate(places []int32) (loss float64) {
	count, dim, all := len(places)/2, b.vectors.Dim, b.vectors.Rows()
	negatives, relations := b.vectors.Slice(2*count, all-count), b.vectors.Slice(all-count, all)
	b.points, b.gaps, b.gradients = b.points.Resize(2*count, dim), b.gaps.Resize(count, dim), b.gradients.Resize(all, dim)
	for i := range count {
		kernel.Active.Blend(b.points.Padded(i), 1, b.vectors.Padded(i), 1, relations.Padded(i))
		kernel.Active.Blend(b.points.Padded(count+i), 1, b.vectors.Padded(count+i), -1, relations.Padded(i))
	}
	b.panel.Load(negatives)
	b.weights = b.panel.Compare(b.measure, b.points, b.weights)

	b.sums, b.pulls = memory.Resize(b.sums, 2*count), memory.Resize(b.pulls, count)
	for i := range count {
		distance := b.measureGap(b.gaps.Padded(i), b.points.Padded(i), b.vectors.Padded(count+i))
		b.pulls[i] = 0
		for _, question := range [2]int{i, count + i} {
			row, answer := b.weights.Padded(question), places[(question+count)%(2*count)]
			for j := negatives.Rows(); j < len(row); j++ {
				row[j] = far
			}
			if answer != absent {
				row[answer] = far
			}
			each, pull, sum := b.weigh(row, negatives.Rows(), distance)
			loss, b.pulls[i], b.sums[question] = loss+each, b.pulls[i]+pull, sum
		}
	}

	if b.measure == matrix.L1 {
		b.pushBySigns(negatives)
	} else {
		b.pushByDifferences(negatives)
	}
	for i, pull := range b.pulls {
		head, tail, relation := b.gradients.Padded(i), b.gradients.Padded(count+i), b.gradients.Padded(all-count+i)
		kernel.Active.Blend(head, 1, head, pull, b.gaps.Padded(i))
		kernel.Active.Blend(relation, 1, head, -1, tail)
		kernel.Active.Blend(tail, 1, tail, -pull, b.gaps.Padded(i))
	}
	return loss
}

// far is the distance of what must not count as a negative.
var far = float32(math.Inf(1))

// measureGap returns the distance from tail to point, and sets gap to its gradient in point.
func (b *batch) measureGap(gap, point, tail []float32) (distance float32) {
	squares := kernel.Active.Blend(gap, 1, point, -1, tail)
	if b.measure == matrix.SquaredL2 {
		distance = root(squares + kernel.LeastSquare)
		kernel.Active.Blend(gap, 1/distance, gap, 0, gap)
		return distance
	}
	const signBit, one = 1 << 31, 0x3f800000
	for k, x := range gap[:b.vectors.Dim] {
		gap[k] = math.Float32frombits(math.Float32bits(x)&signBit | one)
		distance += gap[k] * x
	}
	return distance
}

// pushByDifferences sets the gradient of each point to Σ weight · (negative - point), and that of
// each negative to Σ weight · (point - negative).
func (b *batch) pushByDifferences(negatives matrix.Matrix) {
	questions := b.points.Rows()
	ofPoints := matrix.Product(b.weights, negatives, b.gradients.Slice(0, questions))
	for i, sum := range b.sums {
		kernel.Active.Blend(ofPoints.Padded(i), 1, ofPoints.Padded(i), -sum, b.points.Padded(i))
	}
	if b.ones.Dim != questions {
		b.ones = matrix.New(1, questions)
		copy(b.ones.Values, slices.Repeat([]float32{1}, questions))
	}
	b.columns = matrix.Product(b.ones, b.weights, b.columns)
	ofNegatives := matrix.TransposedProduct(b.weights, b.points, b.gradients.Slice(questions, questions+negatives.Rows()))
	for j, sum := range b.columns.Row(0) {
		kernel.Active.Blend(ofNegatives.Padded(j), 1, ofNegatives.Padded(j), -sum, negatives.Padded(j))
	}
}

// pushBySigns is pushByDifferences with only the signs of the differences.
func (b *batch) pushBySigns(negatives matrix.Matrix) {
	push := func(gradients, these, those matrix.Matrix, stride, step int) {
		copy(gradients.Values, these.Values)
		kernel.Active.Sum(kernel.Sign, &kernel.Block{
			Out: gradients.Values, OutStride: these.Stride(), A: b.weights.Values, AStride: stride, AStep: step,
			B: those.Values, BStride: those.Stride(), Rows: these.Rows(), Columns: these.Stride(), Depth: those.Rows(),
		})
		gradients.ClearPadding()
	}
	questions := b.points.Rows()
	push(b.gradients.Slice(0, questions), b.points, negatives, b.weights.Stride(), 1)
	push(b.gradients.Slice(questions, questions+negatives.Rows()), negatives, b.points, 1, b.weights.Stride())
}
