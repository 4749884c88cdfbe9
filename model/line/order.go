package line

import (
	"context"
	"math"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/model/internal/alias"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/internal/noise"
	"github.com/walkbeam/walkbeam/model/internal/random"
	"github.com/walkbeam/walkbeam/model/internal/schedule"
	"github.com/walkbeam/walkbeam/model/matrix"
)

// A step is a group of sources, each with a fan of neighbours, and a ring of negatives that they
// share: 8 for the usual 5 per edge, of which fresh are new.
const (
	group                = kernel.Group
	fan                  = 2
	stepEdges            = group * fan
	ringPerFiveNegatives = 8
	fresh                = group

	laneSteps = 32
)

// model is the rows of one order.
type model struct {
	*sampler
	rows     schedule.Table
	contexts int // The row of node zero as a target. In first order that is its one vector.

	ring    int              // The negatives that each step scores.
	weights [][group]float32 // Of each step's targets: the sources' neighbours, then the negatives.
}

// trainOrder returns vectors of dim values for one order, at no particular length, and the loss curve.
func trainOrder(ctx context.Context, edges *sampler, params Params, order Order, dim int, samples int64) (matrix.Matrix, []float64, error) {
	m, nodes := &model{sampler: edges}, edges.Nodes()
	if order == Second {
		m.contexts = nodes
	}
	m.weigh(params.Negatives)
	var err error
	if m.rows, err = schedule.NewTable(m.contexts+nodes, dim, schedule.LanesFor(nodes), m.vectorsIn(laneSteps)); err != nil {
		return matrix.Matrix{}, nil, err
	}
	seed := uint64(random.New(params.Seed, random.Order, uint64(m.contexts)))
	if err := m.sourceScales.Initialise(ctx, m.rows.Matrix, seed); err != nil {
		return matrix.Matrix{}, nil, err
	}
	loss, err := schedule.Job{
		Table: m.rows, Seed: seed, Rate: params.LearningRate, Units: samples,
		Deal: schedule.Evenly(samples, laneSteps*stepEdges), NewWorker: m.newWorker,
	}.Run(ctx)
	if err != nil {
		return matrix.Matrix{}, nil, err
	}
	if !(matrix.Length(m.rows.Slice(0, m.rows.Own).Values) < math.Inf(1)) {
		return matrix.Matrix{}, nil, ErrDiverged
	}
	return m.vectors(), loss, schedule.CheckLoss(loss, noise.UntrainedLoss)
}

// weigh lets the sources of a step share their negatives, which together weigh as much as if each
// edge drew its own.
func (m *model) weigh(negatives int) {
	m.ring = (ringPerFiveNegatives*negatives + 5*group - 1) / (5 * group) * group
	m.weights = memory.Make[[group]float32](stepEdges + m.ring)
	for j := range stepEdges {
		m.weights[j][j/fan] = 1
	}
	for j := stepEdges; j < len(m.weights); j++ {
		for i := range group {
			m.weights[j][i] = -float32(negatives*fan) / float32(m.ring)
		}
	}
}

// vectorsIn returns how many vectors a lane of so many steps lists.
func (m *model) vectorsIn(steps int) int { return steps*(group+stepEdges+fresh) + m.ring }

// vectors turns the trained rows into the result. A node that no arc leaves has learnt only its
// context vector, which is like those of nodes with the same sources, and gets that.
func (m *model) vectors() matrix.Matrix {
	for node, scale := range m.sourceScales {
		row := m.rows.Padded(node)
		if scale > 0 {
			kernel.Active.Blend(row, scale, row, 0, row)
		} else {
			kernel.Active.Blend(row, 0, row, m.targetScales[node], m.rows.Padded(m.contexts+node))
		}
	}
	return m.rows.Slice(0, m.Nodes())
}

// worker is one thread's scratch space.
type worker struct {
	*model
	draws     draws
	negatives []int64
	window    kernel.Window
}

func (m *model) newWorker() schedule.Worker {
	return &worker{model: m, draws: draws{sampler: m.sampler}, window: kernel.Window{
		Rows: m.rows.Values, Stride: m.rows.Stride(), Weights: m.weights,
		Targets:   memory.Make[kernel.Vector](len(m.weights)),
		Gradients: memory.Make[[group]float32](len(m.weights)),
		Ahead:     memory.Make[int32](group + stepEdges + fresh),
	}}
}

// parts returns the number of a lane's steps, and its vectors by their role.
func (w *worker) parts(l *schedule.Lane) (steps int, sources, targets, negatives []kernel.Vector) {
	steps = (l.Units + stepEdges - 1) / stepEdges
	l.Vectors = memory.Resize(l.Vectors, w.vectorsIn(steps))
	return steps, l.Vectors[:steps*group], l.Vectors[steps*group:][:steps*stepEdges], l.Vectors[steps*(group+stepEdges):]
}

func (w *worker) Draw(l *schedule.Lane) {
	_, sources, targets, negatives := w.parts(l)
	w.draws.draw(&l.Random, len(sources))
	w.draws.widen(&l.Random)
	w.negatives = memory.Resize(w.negatives, len(negatives))
	alias.Draw(w.model.negatives, &l.Random, w.negatives)
	w.sourceScales.List(sources, w.draws.sources, 0)
	w.targetScales.List(targets, w.draws.targets, w.contexts)
	w.targetScales.List(negatives, w.negatives, w.contexts)
}

// lossEvery is how many lanes there are for each step whose loss is measured.
const lossEvery = 8

func (w *worker) Train(l *schedule.Lane, rate float32) {
	steps, sources, targets, negatives := w.parts(l)
	window := &w.window
	window.Rate = rate
	for step := range steps {
		window.Centres = [group]kernel.Vector(sources[step*group:])
		copy(window.Targets[:stepEdges], targets[step*stepEdges:])
		copy(window.Targets[stepEdges:], negatives[step*fresh:])

		const lead = 2 // Rows are fetched this many steps before their use.
		if next := step + lead; next < steps {
			rowsOf(window.Ahead[:group], sources[next*group:])
			rowsOf(window.Ahead[group:][:stepEdges], targets[next*stepEdges:])
			rowsOf(window.Ahead[group+stepEdges:], negatives[(next-1)*fresh+w.ring:])
		}
		kernel.Active.Step(window)
	}
	if l.Number%lossEvery == 0 {
		l.Loss, l.Weight = window.Loss()
	}
}

// rowsOf fills rows with those of the first vectors.
func rowsOf(rows []int32, vectors []kernel.Vector) {
	for i, v := range vectors[:len(rows)] {
		rows[i] = v.Row
	}
}
