package transe

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/internal/random"
	"github.com/walkbeam/walkbeam/model/internal/schedule"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/partition"
	"github.com/walkbeam/walkbeam/model/training"
	"github.com/walkbeam/walkbeam/model/triples"
)

// ErrValidInPartitions reports validation triples for a model of several partitions.
var ErrValidInPartitions = errors.New("validation triples are ranked against all entities, which needs the model in one partition")

const mostBatch = 64 // Triples in a lane. A larger batch no longer fits a core's cache.

// method is all that follows from the facts and settings. Entities are its nodes, and relations its shared rows.
//
// A row is a padded vector of width values, and then the sum of its squared gradients, so that the schedule
// copies and merges the two together. An entity is brought back to length one when it is next read.
type method struct {
	Params
	Facts
	partition.Layout
	objective
	options training.Options
	width   int

	isolated []bool // Whether each entity is in no triple.
	due      int    // How many triples are trained on.
}

// NewMethod returns TransE on some facts. An update takes every epoch, but only over triples around what changed.
func NewMethod(facts Facts, params Params, options training.Options) (training.Method, error) {
	if err := cmp.Or(params.Validate(), facts.check()); err != nil {
		return nil, err
	}
	m := &method{
		Params: params, Facts: facts, Layout: options.Layout(facts.Entities), objective: newObjective(params), options: options,
		width: matrix.Matrix{Dim: params.Dim}.Stride(), isolated: slices.Repeat([]bool{true}, facts.Entities),
	}
	if m.Count > 1 && len(facts.Valid) > 0 {
		return nil, ErrValidInPartitions
	}
	for i, t := range facts.Triples {
		if m.isolated[t.Head], m.isolated[t.Tail] = false, false; m.isDue(i) {
			m.due++
		}
	}
	return m, nil
}

// isDue reports whether a triple is trained on. An update takes it with the chance of its highest rate.
func (m *method) isDue(i int) bool {
	rates := m.options.Rates
	if rates == nil {
		return true
	}
	t, stream := m.Triples[i], random.New(m.Seed, random.Revisit, uint64(i))
	return float32(stream.Float64()) < max(rates[t.Head], rates[t.Tail], m.options.SharedRates[t.Relation])
}

func (m *method) Shape() training.Shape {
	epochs := m.epochs(m.Facts)
	return training.Shape{
		Layout: m.Layout, Sides: 1, Shared: m.Relations, Width: m.width + 1, Dim: m.Dim,
		Spare:  schedule.Spare(2*m.Rows()+m.Relations, schedule.LanesFor(m.Rows()), 3*mostBatch+m.Negatives),
		Epochs: epochs, Units: int64(epochs) * int64(m.due), Unit: "triples",
	}
}

// Initialise gives an entity a random direction, and a relation a short random step.
func (m *method) Initialise(side training.Side, node int, row []float32) {
	spread := float32(math.Sqrt(3 / float64(m.Dim)))
	if side == training.Shared {
		node, spread = m.Count*m.Rows()+node, spread/10
	}
	stream := random.New(m.Seed, random.InitialVector, uint64(node))
	stream.Fill(row[:m.Dim], spread)
}

func (m *method) Pack(side training.Side, node int, row []float32, into training.Node) {
	if side == training.Shared {
		copy(into.Vector, row)
	} else if !m.isolated[node] {
		copy(into.Vector, row)
		normalise(into.Vector)
	}
}

func (m *method) Inherit(_ training.Side, _ int, row []float32, weight float32, from training.Node) {
	kernel.Active.Blend(row[:m.width], 1, row, weight, from.Vector)
}

// normalise scales a padded vector to length one, unless it is zero.
func normalise(v []float32) {
	if squares := kernel.Active.Blend(v, 1, v, 0, v); squares > 0 {
		kernel.Active.Blend(v, 1/root(squares), v, 0, v)
	}
}

func root(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// Check reports a loss that ends above that of untrained vectors, where enough triples tell that from chance.
func (m *method) Check(curve []float64) error {
	const enough = 10_000
	if m.Shape().Units < enough || len(curve) == 0 {
		return nil
	}
	// In very few dimensions random vectors score worse than equal distances do, as the first loss shows.
	return schedule.CheckLoss(curve, max(m.untrained(min(m.Negatives, m.Entities)), curve[0]))
}

// bucket is the triples that join the entities of its blocks, by their rows. Those entities are its negatives.
type bucket struct {
	*method
	rows     schedule.Table
	entities int
	triples  []triples.Triple
	rates    []float32 // For an update, of each row.

	first     int64 // The triples that earlier turns took, over all epochs.
	negatives int   // No more than there are entities.
}

func (m *method) newBucket(b training.Bucket, rows matrix.Matrix) *bucket {
	entities, partitions := len(b.Blocks)*m.Rows(), b.Partitions()
	own := &bucket{
		method: m, rows: schedule.NewTable(rows, entities+m.Relations, schedule.LanesFor(m.Rows())),
		entities: entities, triples: m.Triples, negatives: min(m.Negatives, entities),
	}
	if m.options.Rates != nil {
		own.rates = slices.Concat(partition.Take(m.Layout, m.options.Rates, partitions...), m.options.SharedRates)
	} else if m.Count == 1 {
		return own
	}
	own.triples = nil
	low, high, second := partitions[0], partitions[len(partitions)-1], int32(entities-m.Rows())
	for i, t := range m.Triples {
		from, head := m.Place(t.Head)
		if to, tail := m.Place(t.Tail); min(from, to) == low && max(from, to) == high && m.isDue(i) {
			if from > to {
				head += second
			} else {
				tail += second
			}
			own.triples = append(own.triples, triples.Triple{Head: head, Relation: t.Relation, Tail: tail})
		}
	}
	return own
}

func (b *bucket) vector(row int32) []float32 { return b.rows.Row(int(row))[:b.width] }

func (m *method) Train(ctx context.Context, b training.Bucket, rows matrix.Matrix) (report training.Report, err error) {
	own := m.newBucket(b, rows)
	from, to := b.Examples.Of(int64(m.epochs(m.Facts)) * int64(len(own.triples)))
	if own.first = from; from == to {
		return report, nil
	}
	const leastRounds = 4 // In an epoch.
	batch := min(mostBatch, len(own.triples)/(leastRounds*schedule.LanesFor(m.Rows()))+1)
	job := schedule.Job{
		Table: own.rows, Bucket: b, Seed: m.Seed, Rate: m.LearningRate, Units: to - from,
		Deal: schedule.Evenly(to-from, batch), NewWorker: own.newWorker,
	}
	if len(m.Valid) > 0 {
		v, err := own.newValidator(ctx, job.Units)
		if err != nil {
			return report, err
		}
		job.Proceed = func(done int64) (bool, error) { return v.proceed(ctx, done) }
		job.Notes, job.Values = &v.standing, v.best.Values
		defer v.restore(&report)
	}
	report, err = job.Run(ctx)
	return report, cmp.Or(err, own.checkRelations())
}

// checkRelations reports divergence that the loss hides: far from all entities, each is as near as the next.
func (b *bucket) checkRelations() error {
	const longest = 100 // Entities lie within 2 of each other.
	for row := b.entities; row < b.rows.Own; row++ {
		if !(matrix.Length(b.vector(int32(row))) < longest) {
			return training.ErrDiverged
		}
	}
	return nil
}
