package skipgram

import (
	"context"
	"fmt"
	"math"
	"math/bits"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/model/internal/alias"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/internal/random"
	"github.com/walkbeam/walkbeam/model/matrix"
)

const (
	// A corpus with fewer tokens for each node than this, from few walks or from dead ends, gets
	// more epochs. One epoch on such a corpus leaves the vectors near their random start.
	leastTokensPerNode = 320
	mostChosenEpochs   = 40

	// Lanes do not see each other's steps within a round, so a small graph bears few of them.
	nodesPerLane = 2048
	laneTokens   = 160

	// Each step scores a ring of negatives, 16 for the usual 5 per pair, of which fresh are new.
	ringPerFiveNegatives = 16
	fresh                = kernel.Group
)

const rowsPerTask = 1 << 10

// model is the rows being trained, and all that follows from the counts and settings.
type model struct {
	Params
	nodes int

	// rows has each node's centre vector, then each node's context vector, then room for the copies
	// that lanes make in a round.
	rows   matrix.Matrix
	scales []float32     // See kernel.Vector. Zero for a node that never occurs.
	noise  []alias.Entry // The distribution of negatives.

	tokens   int64 // In one epoch.
	epochs   int
	lanes    int // In a round.
	laneRows int // Set aside for each lane's copies.
	ring     int // The negatives that each step scores.
}

func newModel(ctx context.Context, counts []int64, params Params) (*model, error) {
	m := &model{Params: params, nodes: len(counts)}
	occurring := 0
	for _, count := range counts {
		m.tokens += count
		if count > 0 {
			occurring++
		}
	}
	m.chooseShape(max(occurring, 1))
	m.laneRows = m.mostLaneRows()
	rows := 2*m.nodes + m.lanes*m.laneRows
	if rows > math.MaxInt32 {
		return nil, fmt.Errorf("%d nodes are more than one model holds, which is about 2^30", m.nodes)
	}
	m.rows, m.scales = matrix.New(rows, m.Dim), memory.Make[float32](m.nodes)
	if m.tokens > 0 {
		m.weigh(counts, float64(m.tokens)/float64(occurring))
	}
	return m, parallel.Ranges(ctx, m.nodes, rowsPerTask, func(_, from, to int) {
		for node := from; node < to; node++ {
			m.initialise(node)
		}
	})
}

// chooseShape sets what follows the size of the corpus. None of it may follow the thread count.
func (m *model) chooseShape(nodes int) {
	m.lanes = min(max(1<<bits.Len(uint(nodes/nodesPerLane)), 2), maxLanes)
	m.ring = roundUp((ringPerFiveNegatives*m.Negatives + 4) / 5)
	if m.epochs = m.Epochs; m.epochs == 0 {
		tokens := max(m.tokens, 1)
		m.epochs = int(min((leastTokensPerNode*int64(nodes)+tokens-1)/tokens, mostChosenEpochs))
	}
}

func roundUp(n int) int { return (n + kernel.Group - 1) &^ (kernel.Group - 1) }

// weigh sets the noise distribution and each node's learning rate.
//
// The rate falls with the square root of a node's count, as it would under Adagrad: rare nodes learn
// from their few walks, and hubs are damped with no walk thrown away, as word2vec's subsampling would.
func (m *model) weigh(counts []int64, mean float64) {
	const mostRate = 2
	const crowd = 8 // About how many places in a step a node with all the tokens would fill.
	// A step adds up all its pairs, so with many times the usual 60 it would overshoot.
	const mostPairs = 120
	damping := min(1, mostPairs/float64(m.Window*(1+m.Negatives)))
	weights := make([]float64, m.nodes)
	for node, count := range counts {
		if count > 0 {
			root := math.Sqrt(float64(count))
			weights[node] = root * math.Sqrt(root) // The power 3/4 of Mikolov et al.
			rate := damping * min(math.Sqrt(mean)/root, mostRate)
			rate /= 1 + crowd*float64(count)/float64(m.tokens)
			m.scales[node] = float32(math.Sqrt(rate))
		}
	}
	m.noise = memory.Make[alias.Entry](m.nodes)
	new(alias.Builder).Fill(m.noise, weights)
}

// initialise gives a centre vector small random values. Context vectors start at zero, as in word2vec.
func (m *model) initialise(node int) {
	if m.scales[node] == 0 {
		return
	}
	stream := random.New(m.Seed, random.InitialVector, uint64(node))
	spread := 1 / (float32(m.Dim) * m.scales[node])
	row := m.rows.Row(node)
	for i := range row {
		row[i] = float32(int32(stream.Uint64())) * 0x1p-31 * spread
	}
}

// vectors turns the centre rows into the result.
func (m *model) vectors(ctx context.Context) (matrix.Matrix, error) {
	return m.rows.Slice(0, m.nodes), parallel.For(ctx, (m.nodes+rowsPerTask-1)/rowsPerTask, func(_, task int) error {
		for node := task * rowsPerTask; node < min(m.nodes, (task+1)*rowsPerTask); node++ {
			row, half := m.rows.Padded(node), m.scales[node]/2
			kernel.Active.Combine(row, m.rows.Values, len(row), []int32{int32(node), int32(m.nodes + node)}, []float32{half, half})
			if !(matrix.Length(row) < math.Inf(1)) {
				return ErrDiverged
			}
		}
		return nil
	})
}
