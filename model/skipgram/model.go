package skipgram

import (
	"cmp"
	"context"
	"math"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/model/internal/alias"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/internal/noise"
	"github.com/walkbeam/walkbeam/model/internal/schedule"
	"github.com/walkbeam/walkbeam/model/matrix"
)

const (
	// A corpus with fewer tokens for each node than this, from few walks or from dead ends, gets
	// more epochs. One epoch on such a corpus leaves the vectors near their random start.
	leastTokensPerNode = 320
	mostChosenEpochs   = 40

	laneTokens = 160

	// Each step scores a ring of negatives, 16 for the usual 5 per pair, of which fresh are new.
	ringPerFiveNegatives = 16
	fresh                = kernel.Group
)

const rowsPerTask = 1 << 10

// model is the rows being trained, and all that follows from the counts and settings.
type model struct {
	Params
	nodes int

	rows   schedule.Table // Each node's centre vector, then each node's context vector.
	scales noise.Scales
	noise  []alias.Entry // The distribution of negatives.

	tokens int64 // In one epoch.
	epochs int
	ring   int // The negatives that each step scores.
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
	var err error
	if m.rows, err = schedule.NewTable(2*m.nodes, m.Dim, schedule.LanesFor(occurring), m.mostLaneRows()); err != nil {
		return nil, err
	}
	// A step adds up all its pairs, so with many times the usual 60 it would overshoot.
	const mostPairs = 120
	damping := min(1, mostPairs/float64(m.Window*(1+m.Negatives)))
	if m.scales = noise.NewScales(counts, damping); m.tokens > 0 {
		m.noise = noise.NewTable(counts)
	}
	return m, m.scales.Initialise(ctx, m.rows.Matrix, m.Seed) // Context vectors start at zero, as in word2vec.
}

// chooseShape sets what follows the size of the corpus. None of it may follow the thread count.
func (m *model) chooseShape(nodes int) {
	m.ring = roundUp((ringPerFiveNegatives*m.Negatives + 4) / 5)
	if m.epochs = m.Epochs; m.epochs == 0 {
		tokens := max(m.tokens, 1)
		m.epochs = int(min((leastTokensPerNode*int64(nodes)+tokens-1)/tokens, mostChosenEpochs))
	}
}

func roundUp(n int) int { return (n + kernel.Group - 1) &^ (kernel.Group - 1) }

// train runs every epoch, and returns the loss curve.
func (m *model) train(ctx context.Context, corpus Corpus) ([]float64, error) {
	feed := m.newFeed(corpus.Walks)
	defer feed.stop()
	job := schedule.Job{
		Table: m.rows, Seed: m.Seed, Rate: m.LearningRate, Units: m.tokens * int64(m.epochs),
		Ease: m.ease, Deal: feed.deal, NewWorker: m.newStepper,
	}
	progress.Begin(ctx, "Training", job.Units, "tokens")
	loss, err := job.Run(ctx)
	return loss, cmp.Or(err, schedule.CheckLoss(loss, noise.UntrainedLoss))
}

// ease lowers the rate as the loss falls below that of guessing, in the spirit of Polyak's step size.
// A dense graph's weak signal needs the full rate; a sparse graph is learnt early, and would overfit.
func (m *model) ease(loss float64) float64 {
	const least = 0.25
	k := float64(m.Negatives)
	guessing := (math.Log(1+k) + k*math.Log(1+1/k)) / (1 + k) // The entropy of one true pair in 1+k.
	return min(max(loss*loss/(guessing*guessing), least), 1)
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
