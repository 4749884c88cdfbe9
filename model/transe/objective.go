package transe

import (
	"math"

	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/ranking"
)

// objective is the loss of one question, whose answer lies at distance d and whose negatives at dⱼ:
//
//	softmax: ln(1 + Σ exp(sharpness · (d + margin - dⱼ)))
//	margin:  the mean of max(0, d + margin - dⱼ)
type objective struct {
	loss              Loss
	measure           matrix.Measure
	margin, sharpness float32
}

func newObjective(p Params) objective {
	o := objective{loss: p.Loss, measure: ranking.Model{Norm: p.Norm}.Measure(), margin: 0.45, sharpness: 10}
	if p.Norm == 1 { // By so much a vector's norm 1 exceeds its norm 2, where its values are normal.
		ratio := float32(math.Sqrt(2 / math.Pi * float64(p.Dim)))
		o.margin, o.sharpness = o.margin*ratio, o.sharpness/ratio
	}
	return o
}

// untrained returns the loss where all distances are the same.
func (o objective) untrained(negatives int) float64 {
	if o.loss == Margin {
		return float64(o.margin)
	}
	return math.Log1p(float64(negatives) * math.Exp(float64(o.sharpness*o.margin)))
}

// weigh turns the measures of so many negatives in row into their weights; see [batch]. It returns
// the loss, how fast it grows with the answer's distance, and the sum of the weights. Softmax
// gradients leave out the factor sharpness, which Adagrad would cancel.
func (o objective) weigh(row []float32, negatives int, distance float32) (loss float64, pull, sum float32) {
	level, squared := distance+o.margin, o.measure == matrix.SquaredL2
	if o.loss == Softmax {
		total, sum := kernel.Active.Soften(row, squared, level, o.sharpness)
		kernel.Active.Blend(row, 1/(1+total), row, 0, row)
		return math.Log(float64(1 + total)), total / (1 + total), sum / (1 + total)
	}
	share, bound := 1/float32(negatives), level
	if squared {
		bound = level*level - kernel.LeastSquare
	}
	for j, d := range row {
		if row[j] = 0; d >= bound {
			continue
		}
		if row[j] = share; squared {
			d = root(d + kernel.LeastSquare)
			row[j] /= d
		}
		loss, pull, sum = loss+float64(share*(level-d)), pull+share, sum+row[j]
	}
	return loss, pull, sum
}
