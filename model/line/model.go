package line

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/internal/alias"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/internal/noise"
	"github.com/walkbeam/walkbeam/model/internal/random"
	"github.com/walkbeam/walkbeam/model/internal/schedule"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/partition"
	"github.com/walkbeam/walkbeam/model/training"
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

// method is one order. In the second a node has a row as a source and one as a target.
type method struct {
	Params
	partition.Layout
	sampler
	samples int64

	out, in []float64       // Each node's degrees.
	scales  [2]noise.Scales // By side. They follow those degrees.

	ring    int              // The negatives that each step scores.
	weights [][group]float32 // Of each step's targets: the sources' neighbours, then the negatives.
}

// NewMethod returns one of [Params.Orders] on g. Its vectors have no particular length. In second order,
// a node's rest is its context vector.
func NewMethod(ctx context.Context, g *graph.Graph, params Params, options training.Options) (_ training.Method, err error) {
	if params.Order != First && params.Order != Second {
		return nil, fmt.Errorf("one order is trained at a time, not %q", params.Order)
	}
	m := &method{Params: params, Layout: options.Layout(g.Nodes()), sampler: sampler{Graph: g}, samples: params.SamplesFor(g, options)}
	m.Seed = uint64(random.New(params.Seed, random.Order, uint64(m.sides()-1)))
	m.out, m.in = degrees(g)
	// A step adds up all its pairs, so with more than the usual six for each edge it would overshoot.
	damping := min(1, 6/float64(1+params.Negatives))
	m.scales[training.Source] = noise.NewScales(m.out, damping).Slow(options.Rates)
	if m.scales[training.Target] = m.scales[training.Source]; g.Directed {
		m.scales[training.Target] = noise.NewScales(m.in, damping).Slow(options.Rates)
	}
	m.weigh()
	m.arcs, _, err = alias.OfArcs(ctx, g)
	return m, err
}

// weigh lets the sources of a step share their negatives, which together weigh as much as if each
// edge drew its own.
func (m *method) weigh() {
	m.ring = (ringPerFiveNegatives*m.Negatives + 5*group - 1) / (5 * group) * group
	m.weights = memory.Make[[group]float32](stepEdges + m.ring)
	for j := range stepEdges {
		m.weights[j][j/fan] = 1
	}
	for j := stepEdges; j < len(m.weights); j++ {
		for i := range group {
			m.weights[j][i] = -float32(m.Negatives*fan) / float32(m.ring)
		}
	}
}

func (m *method) sides() int {
	if m.Order == Second {
		return 2
	}
	return 1
}

// laneSources returns how many sources a lane draws. With more partitions each may give more edges.
func (m *method) laneSources() int { return group * max(1, min(laneSteps, 2*laneSteps/m.Count)) }

// vectorsIn returns how many vectors a lane of so many steps lists.
func (m *method) vectorsIn(steps int) int { return steps*(group+stepEdges+fresh) + m.ring }

func (m *method) Shape() training.Shape {
	arcs := int64(max(len(m.Neighbors), 1))
	return training.Shape{
		Layout: m.Layout, Sides: m.sides(), Width: m.Dim, Dim: m.Dim, Rest: (m.sides() - 1) * m.Dim,
		Spare:  schedule.Spare(2*m.Rows(), schedule.LanesFor(m.Rows()), m.vectorsIn(m.laneSources()*m.Count/group)),
		Epochs: int((m.samples + arcs - 1) / arcs), Units: m.samples, Unit: "edges",
	}
}

func (m *method) Initialise(side training.Side, node int, row []float32) {
	if side == training.Source && node < len(m.out) && m.out[node] > 0 {
		m.scales[side].Initialise(node, row, m.Dim, m.Seed)
	}
}

// Pack gives a node that no arc leaves its context vector. It has learnt only that, which is like those
// of nodes with the same sources.
func (m *method) Pack(side training.Side, node int, row []float32, into training.Node) {
	if side == training.Target {
		m.scales[side].AddVector(into.Rest, node, 1, row)
	}
	if (side == training.Source) == (m.out[node] > 0) {
		m.scales[side].AddVector(into.Vector, node, 1, row)
	}
}

func (m *method) Inherit(side training.Side, node int, row []float32, weight float32, from training.Node) {
	m.scales[side].AddRow(row, node, weight, [...][]float32{from.Vector, from.Rest}[side])
}

func (m *method) Check(loss []float64) error { return schedule.CheckLoss(loss, noise.UntrainedLoss) }

// bucket is the edges between two partitions: from the first block to the second in second order, and
// both ways in first order.
type bucket struct {
	*method
	rows       schedule.Table
	partitions []int
	firstNoise int // The first row that is a target or a negative.

	sources, negatives []alias.Entry
	scales             noise.Scales // Of each row.
}

func (m *method) Train(ctx context.Context, b training.Bucket, rows matrix.Matrix) (training.Report, error) {
	own, units := m.newBucket(b, rows)
	if units == 0 {
		return training.Report{}, nil
	}
	return schedule.Job{
		Table: own.rows, Bucket: b, Seed: m.Seed, Rate: m.LearningRate, Units: units,
		Deal: schedule.Evenly(units, m.laneSources()*fan), NewWorker: own.newWorker,
	}.Run(ctx)
}

// newBucket also returns how many edges the bucket is expected to draw.
func (m *method) newBucket(b training.Bucket, rows matrix.Matrix) (_ *bucket, edges int64) {
	own := &bucket{method: m, rows: schedule.NewTable(rows, len(b.Blocks)*m.Rows(), schedule.LanesFor(m.Rows())), partitions: b.Partitions()}
	sources, targets := own.partitions, own.partitions
	if m.Order == Second {
		sources, targets, own.firstNoise = sources[:1], targets[1:], m.Rows()
	}
	out, in := partition.Take(m.Layout, m.out, sources...), partition.Take(m.Layout, m.in, targets...)
	if slices.Max(out) == 0 || slices.Max(in) == 0 {
		return nil, 0
	}
	own.sources, own.negatives = alias.New(out), noise.NewTable(in)
	for _, block := range b.Blocks {
		own.scales = append(own.scales, partition.Take(m.Layout, m.scales[block.Side], block.Partition)...)
	}
	from, to := b.Examples.Of(int64(floats.Sum(out) / floats.Sum(m.out) * float64(m.samples) / float64(m.Count)))
	return own, to - from
}
