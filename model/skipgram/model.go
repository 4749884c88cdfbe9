package skipgram

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"os"
	"strconv"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/model/internal/alias"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/internal/random"
	"github.com/walkbeam/walkbeam/model/matrix"
)

func knob(name string, d float64) float64 {
	if v, err := strconv.ParseFloat(os.Getenv(name), 64); err == nil {
		return v
	}
	return d
}

var kAlpha, kInit, kLanes, kLaneTokens, kMerge, kRing, kCrowd, kCap = knob("ALPHA", .5), knob("INIT", 1), knob("LANES", 0), knob("LT", 160), knob("MERGE", 2), knob("RING", 16), knob("CROWD", 8), knob("CAP", 2)
var kFresh = int(knob("FRESH", 4))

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

	tokens     int64 // In one epoch.
	epochs     int
	lanes      int // In a round.
	laneTokens int // A lane is full once it has this many centres.
	laneRows   int // Set aside for each lane's copies.
	ring       int // The negatives that each step scores.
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
	m.lanes = min(max(1<<bits.Len(uint(nodes/2048)), 2), maxLanes)
	if kLanes > 0 {
		m.lanes = int(kLanes)
	}
	m.laneTokens = int(kLaneTokens)
	m.ring = roundUp((int(kRing)*m.Negatives + 4) / 5)
	if m.epochs = m.Epochs; m.epochs == 0 {
		m.epochs = 1
	}
}

func roundUp(n int) int { return (n + kernel.Group - 1) &^ (kernel.Group - 1) }

// weigh sets the noise distribution and each node's learning rate.
func (m *model) weigh(counts []int64, mean float64) {
	weights := make([]float64, m.nodes)
	for node, count := range counts {
		if count > 0 {
			root := math.Sqrt(float64(count))
			weights[node] = root * math.Sqrt(root) // The power 3/4 of Mikolov et al.
			rate := min(math.Pow(mean/float64(count), kAlpha), kCap)
			rate /= 1 + kCrowd*float64(count)/float64(m.tokens)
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
	spread := float32(kInit) / (float32(m.Dim) * m.scales[node])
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
