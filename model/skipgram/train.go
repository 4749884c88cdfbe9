package skipgram

import (
	"context"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/internal/progress"
)

const (
	lossPoints   = 20
	leastRate    = 1e-4 // Of the first rate, as in word2vec.
	roundsAtOnce = 16   // Planned side by side, while the next ones are read.
)

// train runs every round, and returns the loss curve.
func (m *model) train(ctx context.Context, corpus Corpus) ([]float64, error) {
	progress.Begin(ctx, "Training", m.tokens*int64(m.epochs), "tokens")
	workers := min(parallel.Workers(), m.lanes)
	team := parallel.NewTeam(workers)
	defer team.Close()
	planners, steppers := make([]*planner, workers), make([]*stepper, workers)
	for i := range workers {
		planners[i], steppers[i] = &planner{model: m}, m.newStepper()
	}
	feed := m.newFeed(corpus.Walks)
	defer feed.stop()

	var curve lossCurve
	following := m.newRounds()
	rounds, err := feed.fill(m.newRounds())
	for err == nil && len(rounds) > 0 {
		team.Each(1+len(rounds), func(worker, i int) {
			if i == 0 {
				following, err = feed.fill(following)
			} else {
				planners[worker].plan(&rounds[i-1])
			}
		})
		for i := range rounds {
			if ctx.Err() != nil {
				return nil, context.Cause(ctx)
			}
			r := &rounds[i]
			rate := float32(m.LearningRate * max(leastRate, 1-r.done))
			team.Each(len(r.lanes), func(worker, k int) { steppers[worker].train(&r.lanes[k], rate) })
			team.Each(workers, func(_, k int) { m.merge(r, k*len(r.shared)/workers, (k+1)*len(r.shared)/workers) })
			if !curve.add(r) {
				return nil, ErrDiverged
			}
			progress.Add(ctx, r.tokens)
		}
		rounds, following = following, rounds
	}
	if err != nil {
		return nil, err
	}
	points := curve.points()
	if len(points) > 0 && diverged(points[len(points)-1]) {
		return nil, ErrDiverged
	}
	return points, nil
}

func (m *model) newRounds() []round {
	rounds := make([]round, roundsAtOnce)
	for i := range rounds {
		rounds[i].lanes = make([]lane, m.lanes)
	}
	return rounds
}

type lossCurve [lossPoints]struct{ loss, weight float64 }

// add takes in a round's sampled loss, and reports whether it is a number.
func (c *lossCurve) add(r *round) bool {
	point := &c[min(int(r.done*lossPoints), lossPoints-1)]
	for i := range r.lanes {
		point.loss += r.lanes[i].loss
		point.weight += r.lanes[i].weight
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
