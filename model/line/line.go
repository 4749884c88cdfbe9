// Package line trains node vectors on sampled edges by LINE (Tang, Qu, Wang, Zhang, Yan and Mei,
// WWW 2015), on many threads and with the same result on any number of them.
//
// First order makes the two ends of an edge alike. Second order makes nodes alike that have the same
// neighbours, by way of a context vector for each node. Edges are drawn by weight and then count as
// one, so no weight can blow up a gradient (section 4.2 of the paper).
package line

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/internal/schedule"
	"github.com/walkbeam/walkbeam/model/internal/setting"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/refine"
)

// Order is the proximity that vectors keep.
type Order string

// The orders. The empty one is Both, or Second where the graph is directed.
const (
	First  Order = "1"
	Second Order = "2"
	Both   Order = "both" // Half the values each, first order first.
)

// Limits of [Params].
const (
	MaxNegatives = 100
	MaxEpochs    = setting.MaxEpochs
	MaxSamples   = 1e15
)

// ErrDiverged reports that training made the vectors worse than random ones.
var ErrDiverged = schedule.ErrDiverged

// Params configures [Train]. Start from [Defaults].
type Params struct {
	Dim       int   `json:"dim"` // Values in a vector.
	Order     Order `json:"order"`
	Negatives int   `json:"negatives"` // The weight of noise against each edge.

	// Samples is how many edges each order draws. Epochs says the same in multiples of the graph's
	// arcs. With both zero, the number follows the graph's size.
	Samples int64 `json:"samples"`
	Epochs  int   `json:"epochs"`

	LearningRate float64 `json:"learning_rate"` // At the start, for a node of average degree. It falls linearly.
	Refine       bool    `json:"refine"`        // Whether to pass each order through [refine.Refine].
	Seed         uint64  `json:"seed"`
}

// Defaults returns the usual settings.
func Defaults() Params {
	return Params{Dim: 128, Negatives: 5, LearningRate: 0.1, Refine: true, Seed: 1}
}

// For returns the order that o stands for on a graph that is directed or not.
func (o Order) For(directed bool) Order {
	if directed {
		return cmp.Or(o, Second)
	}
	return cmp.Or(o, Both)
}

// Validate reports a setting that is out of range.
func (p Params) Validate() error {
	switch {
	case p.Order != "" && p.Order != First && p.Order != Second && p.Order != Both:
		return fmt.Errorf("order must be 1, 2 or both, not %q", p.Order)
	case p.Samples != 0 && p.Epochs != 0:
		return errors.New("samples and epochs both say how long to train; give one")
	}
	return cmp.Or(setting.Common(p.Dim, p.Epochs, p.LearningRate),
		setting.UpTo("negatives", p.Negatives, MaxNegatives), setting.UpToOrChosen("samples", p.Samples, MaxSamples))
}

// Suits reports a setting that is unfit for a graph that is directed or not.
func (p Params) Suits(directed bool) error {
	switch order := p.Order.For(directed); {
	case directed && (order == First || order == Both):
		return errors.New("order 1 is for undirected graphs only, as it scores an edge and its reverse alike; use order 2")
	case order == Both && p.Dim == 1:
		return errors.New("both orders need a dim of at least 2")
	}
	return nil
}

// The default samples. A node needs a share of its own to get away from its random start, however
// few arcs it has.
const samplesPerArc, samplesPerNode, leastSamples = 10, 100, 100_000

// samples returns how many edges each order draws.
func (p Params) samples(g *graph.Graph) int64 {
	arcs, nodes := float64(len(g.Neighbors)), float64(g.Nodes())
	switch {
	case arcs == 0:
		return 0
	case p.Samples > 0:
		return p.Samples
	case p.Epochs > 0:
		return int64(p.Epochs) * int64(arcs)
	}
	return int64(max(samplesPerArc*arcs+samplesPerNode*nodes, leastSamples))
}

// Result is a trained model.
type Result struct {
	// Vectors has each order's part at length one. A node with no edge has the zero vector.
	Vectors matrix.Matrix
	Samples int64 // Drawn for each order.
	Epochs  int   // The same in passes over the arcs, rounded up.

	ZeroVectors int64

	// Loss is the mean logistic loss of a sample of pairs, true and negative, in each of up to 20
	// equal parts of the training, averaged over the orders. Untrained vectors score ln 2.
	Loss []float64
}

// Train learns one vector for each node of g.
func Train(ctx context.Context, g *graph.Graph, params Params) (Result, error) {
	if err := cmp.Or(params.Validate(), params.Suits(g.Directed)); err != nil {
		return Result{}, err
	}
	result := Result{Vectors: matrix.New(g.Nodes(), params.Dim), Samples: params.samples(g)}
	if result.Samples == 0 {
		result.ZeroVectors = int64(g.Nodes())
		return result, nil
	}
	result.Epochs = int((result.Samples-1)/int64(len(g.Neighbors)) + 1)
	orders := []Order{params.Order.For(g.Directed)}
	if orders[0] == Both {
		orders = []Order{First, Second}
	}
	progress.Begin(ctx, "Training", result.Samples*int64(len(orders)), "edges")
	edges, err := newSampler(ctx, g, params.Negatives)
	if err != nil {
		return Result{}, err
	}
	result.ZeroVectors = edges.isolated()
	for i, order := range orders {
		from, to := i*params.Dim/len(orders), (i+1)*params.Dim/len(orders)
		part, loss, err := trainOrder(ctx, edges, params, order, to-from, result.Samples)
		if err == nil && params.Refine {
			part, err = refine.Refine(ctx, g, part)
		}
		if err == nil {
			err = join(ctx, result.Vectors, from, part)
		}
		if err != nil {
			return Result{}, err
		}
		if i == 0 {
			result.Loss = make([]float64, len(loss)) // Every order has the same rounds, and so the same points.
		}
		for k, point := range loss {
			result.Loss[k] += point / float64(len(orders))
		}
	}
	return result, nil
}

const rowsPerTask = 1 << 10

// join writes the rows of part into vectors at length one, from the given column on.
func join(ctx context.Context, vectors matrix.Matrix, column int, part matrix.Matrix) error {
	return parallel.Ranges(ctx, part.Rows(), rowsPerTask, func(_, from, to int) {
		for node := from; node < to; node++ {
			matrix.SetLength(part.Row(node), 1)
			copy(vectors.Row(node)[column:], part.Row(node))
		}
	})
}
