package skipgram

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/walkbeam/walkbeam/model/internal/alias"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/internal/noise"
	"github.com/walkbeam/walkbeam/model/internal/schedule"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/partition"
	"github.com/walkbeam/walkbeam/model/training"
)

const (
	// A corpus with fewer tokens for each node than this, from few walks or from dead ends, gets
	// more epochs. One epoch on such a corpus leaves the vectors near their random start.
	leastTokensPerNode = 320
	mostChosenEpochs   = 40

	// Each step scores a ring of negatives: 20 for the usual 5 per pair, where it has all its pairs.
	ringPerNegative = 4
)

// method is all that follows from the corpus and the settings. None of it may follow the thread count.
// A node's rows are its centre vector and its context vector.
type method struct {
	Params
	partition.Layout
	corpus Corpus
	scales noise.Scales

	tokens      int64 // In one epoch.
	epochs      int
	lanes       int
	ring, fresh int // The most negatives that a step scores, and how many of them are new.
}

// NewMethod returns skip-gram on a corpus. A node's vector is the mean of its centre and context vectors,
// and its rest is the context vector.
func NewMethod(corpus Corpus, params Params, options training.Options) (training.Method, error) {
	if err := params.Validate(); err != nil {
		return nil, err
	}
	m := &method{Params: params, Layout: options.Layout(len(corpus.Counts)), corpus: corpus}
	occurring := 0
	for _, count := range corpus.Counts {
		if m.tokens += count; count > 0 {
			occurring++
		}
	}
	wanted := math.Ceil(options.Scale(leastTokensPerNode) * float64(max(occurring, 1)) / float64(max(m.tokens, 1)))
	m.epochs, m.lanes = cmp.Or(m.Epochs, int(min(wanted, mostChosenEpochs))), schedule.LanesFor(occurring/m.Count)
	// A bucket has only one in Count of a centre's pairs, which need as few negatives.
	m.ring, m.fresh = roundUp((ringPerNegative*m.Negatives+m.Count-1)/m.Count), (group+m.Count-1)/m.Count

	// A step adds up all its pairs, so with many times the usual 60 it would overshoot.
	const mostPairs = 120
	m.scales = noise.NewScales(corpus.Counts, min(1, mostPairs/float64(m.Window*(1+m.Negatives)))).Slow(options.Rates)
	return m, nil
}

func roundUp(n int) int { return (n + kernel.Group - 1) &^ (kernel.Group - 1) }

func (m *method) Shape() training.Shape {
	return training.Shape{
		Layout: m.Layout, Sides: 2, Spare: schedule.Spare(2*m.Rows(), m.lanes, m.mostLaneRows()),
		Width: m.Dim, Dim: m.Dim, Rest: m.Dim, Epochs: m.epochs, Units: m.tokens * int64(m.epochs), Unit: "tokens",
	}
}

func (m *method) Initialise(side training.Side, node int, row []float32) {
	if side == training.Source { // Context vectors start at zero, as in word2vec.
		m.scales.Initialise(node, row, m.Dim, m.Seed)
	}
}

func (m *method) Pack(side training.Side, node int, row []float32, into training.Node) {
	if m.scales.AddVector(into.Vector, node, 0.5, row); side == training.Target {
		m.scales.AddVector(into.Rest, node, 1, row)
	}
}

func (m *method) Inherit(side training.Side, node int, row []float32, weight float32, from training.Node) {
	if side == training.Source {
		m.scales.AddRow(row, node, 2*weight, from.Vector)
		weight = -weight
	}
	m.scales.AddRow(row, node, weight, from.Rest)
}

func (m *method) Check(loss []float64) error { return schedule.CheckLoss(loss, noise.UntrainedLoss) }

// bucket is the centres of one partition and the contexts of another, which are also the negatives.
type bucket struct {
	*method
	rows                        schedule.Table
	centreScales, contextScales noise.Scales
	noise                       []alias.Entry
}

func (m *method) Train(ctx context.Context, b training.Bucket, rows matrix.Matrix) (training.Report, error) {
	centres, contexts := b.Blocks[0].Partition, b.Blocks[1].Partition
	feed, counts := m.newFeed(b), partition.Take(m.Layout, m.corpus.Counts, contexts)
	defer feed.stop()
	if feed.left == 0 || slices.Max(counts) == 0 {
		return training.Report{Recent: b.Recent}, nil
	}
	own := &bucket{
		method: m, rows: schedule.NewTable(rows, 2*m.Rows(), m.lanes).Thinned(m.Count), noise: noise.NewTable(counts),
		centreScales: partition.Take(m.Layout, m.scales, centres), contextScales: partition.Take(m.Layout, m.scales, contexts),
	}
	return schedule.Job{
		Table: own.rows, Bucket: b, Seed: m.Seed, Rate: m.LearningRate, Units: feed.left,
		Ease: m.ease, Deal: feed.deal, NewWorker: own.newStepper,
	}.Run(ctx)
}

// ease lowers the rate as the loss falls below that of guessing, in the spirit of Polyak's step size.
// A dense graph's weak signal needs the full rate; a sparse graph is learnt early, and would overfit.
func (m *method) ease(loss float64) float64 {
	const least = 0.25
	k := float64(m.Negatives)
	guessing := (math.Log(1+k) + k*math.Log(1+1/k)) / (1 + k) // The entropy of one true pair in 1+k.
	return min(max(loss*loss/(guessing*guessing), least), 1)
}
