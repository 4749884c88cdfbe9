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
	"math"

	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/internal/setting"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/refine"
	"github.com/walkbeam/walkbeam/model/training"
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
	MaxSamples   = 1e15
)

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

// The default samples. A node needs a share of its own to get away from its random start, however few arcs it
// has. Faint communities show only after many turns at each arc, until a node has had enough in all.
const (
	leastSamples                = 100_000
	leastPerNode, enoughPerNode = 100, 1200
	leastPerArc, mostPerArc     = 10, 50
)

// SamplesFor returns how many edges each order draws.
func (p Params) SamplesFor(g *graph.Graph, options training.Options) int64 {
	arcs, nodes := float64(len(g.Neighbors)), float64(g.Nodes())
	switch {
	case arcs == 0:
		return 0
	case p.Samples > 0:
		return int64(math.Ceil(options.Scale(float64(p.Samples))))
	case p.Epochs > 0:
		return int64(math.Ceil(options.Scale(float64(p.Epochs) * arcs)))
	}
	samples := max(min(mostPerArc*arcs+leastPerNode*nodes, enoughPerNode*nodes), leastPerArc*arcs)
	return int64(max(options.Scale(samples), leastSamples))
}

// Orders returns the settings of each order that is trained, whose vectors are then joined.
func (p Params) Orders(directed bool) []Params {
	if p.Order = p.Order.For(directed); p.Order != Both {
		return []Params{p}
	}
	first, second := p, p
	first.Order, first.Dim, second.Order, second.Dim = First, p.Dim/2, Second, p.Dim-p.Dim/2
	return []Params{first, second}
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
	result := Result{Vectors: matrix.New(g.Nodes(), params.Dim), Samples: params.SamplesFor(g, training.Options{})}
	var losses training.Report
	column := 0
	for _, order := range params.Orders(g.Directed) {
		m, err := NewMethod(ctx, g, order, training.Options{})
		if err != nil {
			return Result{}, err
		}
		part, report, err := training.Learn(ctx, m)
		if err == nil && params.Refine {
			part, err = refine.Refine(ctx, g, part)
		}
		if err != nil {
			return Result{}, err
		}
		result.Vectors.SetColumns(column, part.Normalized())
		losses.AddRound([]training.Report{report})
		column, result.Epochs = column+order.Dim, m.Shape().Epochs
	}
	result.Loss, result.ZeroVectors = losses.Loss(), result.Vectors.ZeroRows()
	return result, nil
}
