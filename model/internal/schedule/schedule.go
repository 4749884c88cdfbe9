// Package schedule runs stochastic gradient descent on a table of rows, on many threads and with the
// same result on any number of them.
//
// The work is cut into rounds, and a round into lanes that run side by side. A row that one lane
// uses is updated in place; a row that several use is copied for each, and merged when the round ends.
package schedule

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/internal/random"
	"github.com/walkbeam/walkbeam/model/matrix"
)

// ErrDiverged reports that training made the vectors worse than random ones.
var ErrDiverged = errors.New("training diverged; lower the learning rate")

// Table is the rows being trained, followed by room for the copies that lanes make in a round.
type Table struct {
	matrix.Matrix
	Own int // The rows before the copies.

	lanes, laneRows int
}

// NewTable returns a table of zeros for rounds of the given lanes, each of which lists at most
// laneRows distinct rows.
func NewTable(rows, dim, lanes, laneRows int) (Table, error) {
	laneRows = min(laneRows, rows)
	all := rows + lanes*laneRows
	if all > math.MaxInt32 {
		return Table{}, fmt.Errorf("the model needs %d rows, and holds fewer than 2^31", all)
	}
	return Table{matrix.New(all, dim), rows, lanes, laneRows}, nil
}

// LanesFor returns the lanes in a round on so many nodes. Lanes do not see each other's steps within
// a round, so a small graph bears few of them.
func LanesFor(nodes int) int {
	const nodesPerLane = 2048
	return min(max(1<<bits.Len(uint(nodes/nodesPerLane)), 2), maxLanes)
}

// Lane is some work that one thread does in order.
type Lane struct {
	Number uint64        // Counted from the start of training.
	Random random.Stream // Follows from the seed and Number.
	First  int64         // The units of work before it.
	Units  int
	Work   any // The trainer's own. It is kept when the lane is used again.

	// Vectors lists every use of a row. Between [Worker.Draw] and [Worker.Train], those of shared rows
	// are pointed at the lane's copies.
	Vectors []kernel.Vector

	Loss, Weight float64 // Of all or a sample of its steps.

	// The lane works on copies of originals, which are the rows from firstCopy on.
	originals []int32
	firstCopy int32
	_         [64]byte
}

// Worker is one thread's part of a trainer. It is given no empty lanes.
type Worker interface {
	// Draw fills l.Vectors. It runs ahead of training, and must not read the table.
	Draw(l *Lane)
	// Train takes the lane's steps, on the rows of l.Vectors and no others.
	Train(l *Lane, rate float32)
}

// Job is one training. Nothing in it may follow the thread count.
type Job struct {
	Table Table
	Seed  uint64
	Rate  float64 // At the start. It falls linearly.
	Units int64   // Of work, in all.

	// Ease, if set, gives a further factor for the rate from the loss of the last rounds.
	Ease func(loss float64) float64

	// Deal gives lanes their work, one after the other, and returns its units: none once all is dealt.
	Deal      func(l *Lane) (units int, err error)
	NewWorker func() Worker

	// Proceed, if set, is asked after each round whether to go on. No lane runs meanwhile.
	Proceed func(unitsDone int64) (bool, error)
}

// Evenly returns a [Job.Deal] that cuts units into lanes of one size.
func Evenly(units int64, size int) func(*Lane) (int, error) {
	return func(l *Lane) (int, error) { return int(min(units-l.First, int64(size))), nil }
}

const (
	leastRate    = 1e-4 // Of the first rate, as in word2vec.
	roundsAtOnce = 16   // Planned side by side, while the next ones are dealt.
)

// Run trains the table, counts units as progress, and returns the mean loss in each of up to 20
// equal parts of the job. It stops with [ErrDiverged] once the loss is not a number.
func (j Job) Run(ctx context.Context) (loss []float64, err error) {
	planners := make([]planner, min(parallel.Workers(), j.Table.lanes))
	for i := range planners {
		planners[i] = planner{rows: &j.Table, worker: j.NewWorker()}
	}
	team := parallel.NewTeam(len(planners))
	defer team.Close()

	var curve lossCurve
	var recent recentLoss
	dealer, following := dealer{Job: &j}, j.newRounds()
	rounds, err := dealer.fill(j.newRounds())
	for err == nil && len(rounds) > 0 {
		team.Each(1+len(rounds), func(worker, i int) {
			if i == 0 {
				following, err = dealer.fill(following)
			} else {
				planners[worker].plan(&rounds[i-1])
			}
		})
		for i := range rounds {
			if ctx.Err() != nil {
				return nil, context.Cause(ctx)
			}
			r := &rounds[i]
			done := float64(r.first) / float64(j.Units)
			rate := j.Rate * max(leastRate, 1-done)
			if j.Ease != nil && recent.weight > 0 {
				rate *= j.Ease(recent.loss / recent.weight)
			}
			j.train(team, planners, r, float32(rate))
			recent.add(r)
			if !curve.add(r, done) {
				return nil, ErrDiverged
			}
			if progress.Add(ctx, r.units); j.Proceed != nil {
				if proceed, err := j.Proceed(r.first + int64(r.units)); !proceed || err != nil {
					return curve.points(), err
				}
			}
		}
		rounds, following = following, rounds
	}
	return curve.points(), err
}

func (j *Job) train(team *parallel.Team, planners []planner, r *round, rate float32) {
	team.Each(len(r.lanes), func(worker, k int) {
		l := &r.lanes[k]
		if l.Loss, l.Weight = 0, 0; l.Units > 0 {
			j.Table.copyShared(l)
			planners[worker].worker.Train(l, rate)
		}
	})
	parts := len(planners)
	team.Each(parts, func(_, k int) { j.Table.merge(r, k*len(r.shared)/parts, (k+1)*len(r.shared)/parts) })
}

func (j *Job) newRounds() []round {
	rounds := make([]round, roundsAtOnce)
	for i := range rounds {
		rounds[i].lanes = make([]Lane, j.Table.lanes)
	}
	return rounds
}

// dealer numbers the lanes and has them filled.
type dealer struct {
	*Job
	lanes uint64
	units int64
}

// fill deals out rounds, and returns those that got any work.
func (d *dealer) fill(rounds []round) (_ []round, err error) {
	for i := range rounds {
		r := &rounds[i]
		r.first = d.units
		for k := range r.lanes {
			l := &r.lanes[k]
			l.Number, l.First, l.Random = d.lanes, d.units, random.New(d.Seed, random.Lane, d.lanes)
			if l.Units, err = d.Deal(l); err != nil {
				return nil, err
			}
			d.lanes, d.units = d.lanes+1, d.units+int64(l.Units)
		}
		if r.units = int(d.units - r.first); r.units == 0 {
			return rounds[:i], nil
		}
	}
	return rounds, nil
}
