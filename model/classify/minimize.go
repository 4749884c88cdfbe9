package classify

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/optimize"
)

// objective returns a loss at x, and sets its gradient.
type objective func(x, gradient []float64) float64

// minimize moves x downhill by L-BFGS, until no part of the gradient is above tolerance.
func minimize(ctx context.Context, x []float64, loss objective, tolerance float64, steps int) {
	var last []float64
	var value float64
	gradient := make([]float64, len(x))
	visit := func(x []float64) float64 {
		if !slices.Equal(x, last) { // The optimiser asks for the value and the gradient apart.
			last, value = append(last[:0], x...), loss(x, gradient)
		}
		return value
	}
	problem := optimize.Problem{
		Func:   visit,
		Grad:   func(into, x []float64) { visit(x); copy(into, gradient) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}
	settings := &optimize.Settings{GradientThreshold: tolerance, FuncEvaluations: steps}
	// A line search fails once float32 rounding hides any gain. The best point so far is then the answer.
	if result, _ := optimize.Minimize(problem, x, settings, &optimize.LBFGS{Linesearcher: &optimize.MoreThuente{}}); result != nil {
		copy(x, result.X)
	}
}
