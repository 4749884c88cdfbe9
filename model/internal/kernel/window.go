package kernel

import "math"

// Group is the number of centres in a [Window]. Targets come in multiples of it too.
const Group = 4

// Vector stands for Scale times row number Row.
//
// A plain gradient step on the row moves the vector Scale² as far, so a scale gives each row a
// learning rate of its own at no cost in the inner loops.
type Vector struct {
	Row   int32
	Scale float32
}

// Window is one step of logistic matrix factorisation: four centres against many targets, all
// pairs at once, so that each row is loaded once for four products. The step descends
//
//	loss = Σ |w| · ln(1 + exp(-sign(w) · centre·target))
//
// where w is the pair's weight: positive to pull the two together, negative to push them apart.
// The assembly relies on the order of the fields.
type Window struct {
	Rows    []float32 // Updated in place.
	Stride  int       // Values from one row to the next.
	Centres [Group]Vector
	Targets []Vector
	Weights [][Group]float32 // For each target, its weight with each centre.
	Ahead   []int32          // Rows to fetch into the cache meanwhile; at most len(Targets) are.
	Rate    float32

	// Gradients receives each pair's step size: Rate · both scales · w · σ(-sign(w) · centre·target).
	Gradients [][Group]float32
}

// Loss returns the loss before the last step and the sum of the absolute weights. It is worked
// back from the gradients, so one pair adds at most about 14 times its weight.
func (w *Window) Loss() (loss, weight float64) {
	const leastLikelihood = 1e-6 // Near the resolution of float32 around one.
	for j, target := range w.Targets {
		for i, centre := range w.Centres {
			if pair := float64(w.Weights[j][i]); pair != 0 {
				wrong := float64(w.Gradients[j][i]) / (pair * float64(w.Rate*centre.Scale*target.Scale))
				loss -= math.Abs(pair) * math.Log(max(1-wrong, leastLikelihood))
				weight += math.Abs(pair)
			}
		}
	}
	return loss, weight
}
