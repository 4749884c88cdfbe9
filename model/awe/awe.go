// Package awe learns a vector for each graph from its anonymous walks (Ivanov and Burnaev, "Anonymous Walk
// Embeddings", ICML 2018, section 3.3).
//
// Among walks from one start node, the mean of a window of pattern vectors is joined with the graph's
// vector, and a linear layer with negative sampling predicts the walk in the middle. What graphs share is
// trained on a sample of them. Then each graph's vector is fitted with that held fixed, as for paragraph
// vectors (Le and Mikolov, ICML 2014), so that any number of graphs can be embedded side by side.
package awe

import (
	"context"
	"fmt"
	"math"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/model/anonymous"
	"github.com/walkbeam/walkbeam/model/collection"
	"github.com/walkbeam/walkbeam/model/internal/random"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/skipgram"
	"github.com/walkbeam/walkbeam/model/training"
)

// MaxWindow is the furthest that contexts reach.
const MaxWindow = anonymous.FlockSize/2 - 1

// Walks are drawn in flocks of [anonymous.FlockSize].
const (
	trainingFlocks = 2048 // In an epoch, over all graphs of the sample.
	graphFlocks    = 16   // In an epoch, for fitting one graph.
	mostGraphs     = 256  // So that each is trained on long enough for its vector to settle.
	lossPoints     = 16
)

// Params configures [Train].
type Params struct {
	Length int // Nodes in an anonymous walk.
	skipgram.Params
}

// Validate reports a setting that is out of range.
func (p Params) Validate() error {
	if p.Window > MaxWindow {
		return fmt.Errorf("window must be from 1 to %d for awe, not %d", MaxWindow, p.Window)
	}
	lengths := anonymous.Defaults()
	lengths.Length = p.Length
	if err := lengths.Validate(); err != nil {
		return err
	}
	return p.Params.Validate()
}

func (p Params) epochs() int { return max(p.Epochs, 1) }

// Model is what all graphs share. Each of its tables has a row for every pattern.
type Model struct {
	Counts   []int64       // How often the pattern was drawn from the sample.
	Patterns matrix.Matrix // Zero for one that never was.
	Layer    matrix.Matrix // The weights for the mean of the window, then those for the graph's vector.
}

// Train learns a model from a sample of graphs. The result has the loss curve, and the vectors of the patterns.
func Train(ctx context.Context, sample *collection.Set, params Params) (Model, skipgram.Result, error) {
	if err := params.Validate(); err != nil {
		return Model{}, skipgram.Result{}, err
	}
	var graphs []collection.View
	for i := 0; i < sample.Len() && len(graphs) < mostGraphs; i++ {
		if g := sample.At(i); g.Nodes() > 0 {
			graphs = append(graphs, g)
		}
	}
	// The walks are drawn first, since negatives follow their frequencies.
	each := min(trainingFlocks/max(len(graphs), 1), 4*graphFlocks)
	source, flocks := newSource(params), make([][anonymous.FlockSize]uint32, each*len(graphs))
	m := Model{Counts: make([]int64, anonymous.Patterns(params.Length))}
	for i, g := range graphs {
		source.load(g)
		for number := range each {
			flocks[number*len(graphs)+i] = *source.draw(number)
			for _, pattern := range flocks[number*len(graphs)+i] {
				m.Counts[pattern]++
			}
		}
	}
	m.initialise(params)

	s, vectors := newStepper(m, params, true), matrix.New(len(graphs), params.Dim)
	steps, result := params.epochs()*len(flocks), skipgram.Result{Epochs: params.epochs(), Vectors: m.Patterns}
	progress.Begin(ctx, "Training", int64(steps)*anonymous.FlockSize, "walks")
	var loss, weight float64
	for step := 0; step < steps && ctx.Err() == nil; step++ {
		s.learn(vectors.Padded(step%len(graphs)), &flocks[step%len(flocks)], step, steps)
		stepLoss, stepWeight := s.window.Loss()
		if loss, weight = loss+stepLoss, weight+stepWeight; (step+1)*lossPoints/steps > len(result.Loss) {
			result.Loss, loss, weight = append(result.Loss, loss/weight), 0, 0
		}
		progress.Add(ctx, anonymous.FlockSize)
	}
	worseThanChance := len(result.Loss) > 0 && !(result.Loss[len(result.Loss)-1] < 1.5*math.Ln2)
	if worseThanChance || !matrix.Finite(m.Patterns.Values) || !matrix.Finite(m.Layer.Values) {
		return Model{}, result, training.ErrDiverged
	}
	return m, result, context.Cause(ctx)
}

// initialise gives small random values to the patterns that occur, and to the weights that they give the
// graph's vector, which starts at zero.
func (m *Model) initialise(params Params) {
	m.Patterns = matrix.New(len(m.Counts), params.Dim)
	m.Layer = matrix.New(len(m.Counts), 2*m.Patterns.Stride())
	spread := 1 / math.Sqrt(float64(params.Dim))
	for pattern, count := range m.Counts {
		stream := random.New(params.Seed, random.InitialVector, uint64(pattern))
		for _, row := range [][]float32{m.Patterns.Row(pattern), m.Layer.Row(pattern)[m.Patterns.Stride():]} {
			for i := 0; i < params.Dim && count > 0; i++ {
				row[i] = float32((stream.Float64() - 0.5) * spread)
			}
		}
	}
}

// Embedder fits the vector of one graph after another. It is not safe for concurrent use.
type Embedder struct {
	params  Params
	source  *source
	stepper *stepper
	vector  []float32
}

// NewEmbedder takes the params that m was trained with.
func NewEmbedder(m Model, params Params) *Embedder {
	return &Embedder{params, newSource(params), newStepper(m, params, false), make([]float32, m.Patterns.Stride())}
}

// Embed sets vector to that of g, which depends only on g and the model. It is zero if g has no nodes.
func (e *Embedder) Embed(ctx context.Context, vector []float32, g collection.View) error {
	if clear(e.vector); g.Nodes() > 0 {
		e.source.load(g)
		steps := e.params.epochs() * graphFlocks
		for step := 0; step < steps && ctx.Err() == nil; step++ {
			e.stepper.learn(e.vector, e.source.draw(step), step, steps)
		}
	}
	if copy(vector, e.vector); !matrix.Finite(vector) {
		return training.ErrDiverged
	}
	return context.Cause(ctx)
}
