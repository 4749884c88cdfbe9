package schedule

import (
	"math"

	"github.com/walkbeam/walkbeam/model/training"
)

// addLoss takes in the loss of a round that follows the share done of the training, and reports whether it is finite.
func addLoss(report *training.Report, r *round, done float64) bool {
	const kept = 0.98 // So the recent loss is that of about the last 50 lanes that measured theirs.
	point := &report.Curve[min(int(done*float64(len(report.Curve))), len(report.Curve)-1)]
	for i := range r.lanes {
		if l := &r.lanes[i]; l.Weight > 0 {
			own := training.Sum{Loss: l.Loss, Weight: l.Weight}
			point.Add(1, own)
			own.Add(kept, report.Recent)
			report.Recent = own
		}
	}
	return point.Loss >= -point.Weight && point.Loss < math.Inf(1)
}

// CheckLoss returns [training.ErrDiverged] if a loss curve ends well above that of untrained vectors. It
// allows for the first steps on a tiny input, which can raise the loss a little.
func CheckLoss(curve []float64, untrained float64) error {
	if len(curve) > 0 && !(curve[len(curve)-1] < 1.5*untrained) {
		return training.ErrDiverged
	}
	return nil
}
