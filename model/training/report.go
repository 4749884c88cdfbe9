package training

// Sum is a sum of losses, and of their weights.
type Sum struct{ Loss, Weight float64 }

// Add adds other, scaled.
func (s *Sum) Add(scale float64, other Sum) {
	s.Loss, s.Weight = s.Loss+float64(scale*other.Loss), s.Weight+float64(scale*other.Weight)
}

// Report says how training went.
type Report struct {
	Curve  [20]Sum // By equal parts of the whole training.
	Recent Sum     // Of the last steps.

	// Where training checked itself: its score each time, and the epochs behind the rows that it kept.
	Scores []float64
	Epochs int
}

// AddRound takes in the reports of a round's buckets.
func (r *Report) AddRound(buckets []Report) {
	r.Recent = Sum{}
	for _, b := range buckets {
		for i, point := range b.Curve {
			r.Curve[i].Add(1, point)
		}
		r.Recent.Add(1/float64(len(buckets)), b.Recent)
	}
}

// Loss returns the mean loss in each part of the training where any was measured.
func (r Report) Loss() (points []float64) {
	for _, point := range r.Curve {
		if point.Weight > 0 {
			points = append(points, point.Loss/point.Weight)
		}
	}
	return points
}
