package transe

import (
	"context"
	"math"
	"slices"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/internal/random"
	"github.com/walkbeam/walkbeam/model/internal/schedule"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/ranking"
)

// model is the rows being trained, and all that follows from the facts and settings.
type model struct {
	Params
	Facts
	objective

	// rows has the entities, then the relations. A row is a padded vector of width values, and then
	// the sum of its squared gradients, so that the schedule copies and merges the two together.
	// An entity is brought back to length one when it is next read.
	rows  schedule.Table
	width int

	isolated []bool // Whether each entity is in no triple.

	batch     int // Triples in a lane.
	negatives int // No more than there are entities.
}

func newModel(ctx context.Context, facts Facts, params Params) (m *model, err error) {
	m = &model{Params: params, Facts: facts, objective: newObjective(params), width: matrix.Matrix{Dim: params.Dim}.Stride()}
	lanes := schedule.LanesFor(facts.Entities)
	const mostBatch, leastRounds = 64, 4 // In an epoch. A larger batch no longer fits a core's cache.
	m.batch, m.negatives = min(mostBatch, len(facts.Triples)/(leastRounds*lanes)+1), min(params.Negatives, facts.Entities)
	if m.rows, err = schedule.NewTable(facts.Entities+facts.Relations, m.width+1, lanes, 3*m.batch+m.negatives); err != nil {
		return nil, err
	}
	m.isolated = slices.Repeat([]bool{true}, facts.Entities)
	for _, t := range facts.Triples {
		m.isolated[t.Head], m.isolated[t.Tail] = false, false
	}
	const rowsPerTask = 1 << 10
	return m, parallel.Ranges(ctx, m.rows.Own, rowsPerTask, func(_, from, to int) {
		for row := from; row < to; row++ {
			m.initialise(row)
		}
	})
}

// initialise gives an entity a random direction, and a relation a short random step.
func (m *model) initialise(row int) {
	stream, spread := random.New(m.Seed, random.InitialVector, uint64(row)), float32(math.Sqrt(3/float64(m.Dim)))
	if row >= m.Entities {
		spread /= 10
	}
	stream.Fill(m.rows.Row(row)[:m.Dim], spread)
}

func (m *model) vector(row int32) []float32 { return m.rows.Row(int(row))[:m.width] }

// normalise scales a padded vector to length one, unless it is zero.
func normalise(v []float32) {
	if squares := kernel.Active.Blend(v, 1, v, 0, v); squares > 0 {
		kernel.Active.Blend(v, 1/root(squares), v, 0, v)
	}
}

func root(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// vectors returns the model as it stands, in the memory of buffer, which may be that of the rows.
func (m *model) vectors(buffer []float32) ranking.Model {
	all := matrix.Matrix{Dim: m.Dim, Values: buffer[:m.rows.Own*m.width]}
	for row := range m.rows.Own {
		if copy(all.Padded(row), m.vector(int32(row))); row < m.Entities && m.isolated[row] {
			clear(all.Padded(row))
		} else if row < m.Entities {
			normalise(all.Padded(row))
		}
	}
	return ranking.Model{Entities: all.Slice(0, m.Entities), Relations: all.Slice(m.Entities, m.rows.Own), Norm: m.Norm}
}

// checkVectors reports divergence that the loss hides: far from all entities, each is as near as the next.
func checkVectors(m ranking.Model) error {
	const longestRelation = 100 // Entities lie within 2 of each other.
	for i := range m.Relations.Rows() {
		if !(matrix.Length(m.Relations.Row(i)) < longestRelation) {
			return ErrDiverged
		}
	}
	if !(matrix.Length(m.Entities.Values) < math.Inf(1)) {
		return ErrDiverged
	}
	return nil
}

// checkLoss reports a loss that ends above that of untrained vectors, where enough triples tell that from chance.
func (m *model) checkLoss(curve []float64, units int64) error {
	const enough = 10_000
	if units < enough {
		return nil
	}
	// In very few dimensions random vectors score worse than equal distances do, as the first loss shows.
	return schedule.CheckLoss(curve, max(m.untrained(m.negatives), curve[0]))
}
