package role

import (
	"cmp"
	"context"
	"slices"

	"github.com/walkbeam/walkbeam/model/collection"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/internal/random"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/pool"
	"github.com/walkbeam/walkbeam/model/skipgram"
	"github.com/walkbeam/walkbeam/model/walk"
)

const (
	mostRoles  = 1 << 15 // The commonest get vectors.
	mostTokens = 1 << 21 // The corpus is cut off here.
)

// Model is the vectors of roles.
type Model struct {
	Roles   []int64       // The commonest first.
	Counts  []int64       // How many nodes of the sample have each.
	Vectors matrix.Matrix // Each of length one.
}

// Train learns the vectors of the roles in a sample of graphs, by skip-gram on walks in which each node
// stands as one of its roles.
func Train(ctx context.Context, sample *collection.Set, walks walk.Params, params skipgram.Params) (Model, skipgram.Result, error) {
	roles, err := Of(ctx, sample)
	if err != nil {
		return Model{}, skipgram.Result{}, err
	}
	m, err := choose(ctx, sample, roles)
	if err != nil {
		return Model{}, skipgram.Result{}, err
	}
	walker, err := walk.New(ctx, sample.Graph, walks)
	if err != nil {
		return Model{}, skipgram.Result{}, err
	}
	rows, stream := m.rowsOf(roles), random.New(walks.Seed, random.WholeGraph, 0)
	corpus := skipgram.Corpus{Counts: make([]int64, len(m.Roles))}
	count := min(walker.Count(), max(mostTokens/int64(walks.Length), 1))
	if count < walker.Count() { // More epochs would only dwell on the rarest roles.
		params.Epochs = max(params.Epochs, 1)
	}
	batches, err := walker.Collect(ctx, int(count))
	if err != nil {
		return Model{}, skipgram.Result{}, err
	}
	for _, batch := range batches {
		for i, node := range batch.Nodes {
			batch.Nodes[i] = rows[int(node)*PerNode+stream.Below(PerNode)]
		}
		batch.Count(corpus.Counts)
	}
	corpus.Walks = func(yield func(*walk.Batch, error) bool) {
		for i := range batches {
			if !yield(&batches[i], nil) {
				return
			}
		}
	}
	result, err := skipgram.Train(ctx, corpus, params)
	if err != nil {
		return Model{}, result, err
	}
	m.Vectors = result.Vectors.Normalized()
	m.addIdentities(params.Seed)
	return m, result, nil
}

// addIdentities gives each vector a random direction of its own, twice as long as the trained part. Training alone would give
// one vector to roles that keep the same company, and none to a role that keeps none.
func (m Model) addIdentities(seed uint64) {
	own := make([]float32, m.Vectors.Dim)
	for row, role := range m.Roles {
		stream := random.New(seed, random.WholeGraph, uint64(role))
		for i := range own {
			own[i] = float32(stream.Float64() - 0.5)
		}
		matrix.SetLength(own, 2)
		vector := m.Vectors.Row(row)
		for i, x := range own {
			vector[i] += x
		}
		matrix.SetLength(vector, 1)
	}
}

// unknown stands for any role at depth zero that has no vector.
const unknown = 0

// choose picks the roles that get vectors. One beyond depth zero must occur in two graphs, or it could
// only tell its graph from all others.
func choose(ctx context.Context, sample *collection.Set, roles [][]int64) (Model, error) {
	columns := make([]ids.Column, len(roles))
	for kind := range roles {
		columns[kind].Ints = roles[kind]
	}
	distinct, numbers, err := ids.Number(ctx, columns)
	if err != nil {
		return Model{}, err
	}
	type use struct {
		role, nodes  int64
		graphs, last int
	}
	uses, needed := make([]use, distinct.Len()), min(2, sample.Len())
	for kind := range numbers {
		for i := range sample.Len() {
			for _, number := range numbers[kind][sample.Starts[i]:sample.Starts[i+1]] {
				u := &uses[number]
				if u.role, u.nodes = distinct.Ints[number], u.nodes+1; u.last != i+1 {
					u.graphs, u.last = u.graphs+1, i+1
				}
				if kind%depths == 0 {
					u.graphs = max(u.graphs, needed)
				}
			}
		}
	}
	uses = slices.DeleteFunc(uses, func(u use) bool { return u.graphs < needed || u.role == unknown })
	slices.SortStableFunc(uses, func(a, b use) int { return cmp.Compare(b.nodes, a.nodes) })
	var m Model
	for _, u := range append(uses[:min(len(uses), mostRoles)], use{role: unknown}) {
		m.Roles, m.Counts = append(m.Roles, u.role), append(m.Counts, u.nodes)
	}
	return m, nil
}

// rowsOf returns the rows of each node's roles. A role with no vector is replaced by the one a depth above.
func (m Model) rowsOf(roles [][]int64) []int32 {
	index := ids.NewIndex(ids.Int64)
	_ = index.Add(ids.Column{Ints: m.Roles}, make([]int32, len(m.Roles))) // Too few to fail.
	rows, found := make([]int32, PerNode*len(roles[0])), make([]int32, len(roles[0]))
	for kind := range roles {
		index.Find(ids.Column{Ints: roles[kind]}, found)
		for v, row := range found {
			if row == ids.Absent && kind%depths == 0 {
				row = int32(len(m.Roles) - 1)
			} else if row == ids.Absent {
				row = rows[v*PerNode+kind-1]
			}
			rows[v*PerNode+kind] = row
		}
	}
	return rows
}

// Nodes returns the vectors of the nodes of s.
func (m Model) Nodes(ctx context.Context, s *collection.Set) (pool.Nodes, error) {
	roles, err := Of(ctx, s)
	if err != nil {
		return pool.Nodes{}, err
	}
	return pool.Nodes{Vectors: m.Vectors, Rows: m.rowsOf(roles), Each: PerNode}, nil
}
