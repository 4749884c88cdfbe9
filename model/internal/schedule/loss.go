package schedule

const lossPoints = 20

type lossCurve [lossPoints]struct{ loss, weight float64 }

// add takes in the loss of a round that follows the share done of the job, and reports whether it is a number.
func (c *lossCurve) add(r *round, done float64) bool {
	point := &c[min(int(done*lossPoints), lossPoints-1)]
	for i := range r.lanes {
		point.loss += r.lanes[i].Loss
		point.weight += r.lanes[i].Weight
	}
	return point.loss >= -point.weight
}

func (c *lossCurve) points() (points []float64) {
	for _, point := range c {
		if point.weight > 0 {
			points = append(points, point.loss/point.weight)
		}
	}
	return points
}

// recentLoss is a moving sum over about the last 50 lanes that measured their loss.
type recentLoss struct{ loss, weight float64 }

func (s *recentLoss) add(r *round) {
	const kept = 0.98
	for i := range r.lanes {
		if l := &r.lanes[i]; l.Weight > 0 {
			s.loss, s.weight = kept*s.loss+l.Loss, kept*s.weight+l.Weight
		}
	}
}

// CheckLoss returns [ErrDiverged] if a loss curve ends well above that of untrained vectors. It
// allows for the first steps on a tiny input, which can raise the loss a little.
func CheckLoss(curve []float64, untrained float64) error {
	if len(curve) > 0 && !(curve[len(curve)-1] < 1.5*untrained) {
		return ErrDiverged
	}
	return nil
}
