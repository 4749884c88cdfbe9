// Package training is what skip-gram, LINE and TransE have in common: a model is blocks of rows, and is
// trained one pair of blocks at a time, as in PyTorch-BigGraph (Lerer et al., SysML 2019) and GraphVite
// (Zhu et al., WWW 2019). A model in memory is the case of one partition.
package training

import (
	"context"
	"errors"

	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/partition"
)

// ErrDiverged reports that training made the vectors worse than random ones.
var ErrDiverged = errors.New("training diverged; lower the learning rate")

// Method is a way to train, made for one input.
type Method interface {
	Shape() Shape

	// Initialise gives a row of zeros its values before any training.
	Initialise(side Side, node int, row []float32)

	// Pack adds what a trained row says of its node to a node that was zero. It is called for each side in turn.
	Pack(side Side, node int, row []float32, into Node)

	// Inherit adds to a row weight times the row that [Method.Pack] would turn into from.
	Inherit(side Side, node int, row []float32, weight float32, from Node)

	// Train trains the rows of a bucket, which [Shape.NewRows] lays out.
	Train(ctx context.Context, b Bucket, rows matrix.Matrix) (Report, error)

	// Check returns [ErrDiverged] if the loss curve of the whole training shows that it did.
	Check(loss []float64) error
}

// Options is what every method is told. The zero value trains from scratch, in one partition.
type Options struct {
	Partitions int

	// For an update of an earlier model: a factor for the learning rate of each node, which is zero
	// only for one with no edge, and of each shared row; and the share of a whole training that is due.
	Rates, SharedRates []float32
	Share              float64
}

// Layout returns the layout of so many nodes.
func (o Options) Layout(nodes int) partition.Layout {
	return partition.Layout{Nodes: nodes, Count: max(o.Partitions, 1)}
}

// Scale returns the part of some work of a whole training that is due.
func (o Options) Scale(work float64) float64 {
	if o.Rates == nil {
		return work
	}
	return o.Share * work
}

// Side is the role that a row has.
type Side int

// The sides.
const (
	Source Side = iota // Of a node as a centre or a source, or its only row.
	Target             // Of a node as a context.
	Shared             // Of something that every bucket trains, such as a relation.
)

// Shape is the size of a model and of its training.
type Shape struct {
	partition.Layout
	Sides  int // The rows that a node has: one or two.
	Shared int // Rows.
	Spare  int // Rows of scratch space.
	Width  int // Values in a row.

	Dim, Rest int // Values in the two parts of a [Node].

	Epochs int
	Units  int64 // Of work, in all.
	Unit   string
}

// Node is what training leaves of a node. Both parts are padded.
type Node struct {
	Vector []float32
	Rest   []float32 // What else it takes to train on.
}

// Nodes is a [Node] in each row. Rest has no dimensions if the method keeps nothing there.
type Nodes struct{ Vectors, Rest matrix.Matrix }

// At returns node i.
func (n Nodes) At(i int) Node { return Node{n.Vectors.Padded(i), n.Rest.Padded(i)} }

// Checkpoints keeps the latest state of one bucket's training.
type Checkpoints interface {
	// Due reports whether it is time to save.
	Due() bool

	// Save stores notes as JSON, and values.
	Save(ctx context.Context, notes any, values ...[]float32) error

	// Load undoes Save. If there is nothing to load, or it is damaged, Load changes nothing.
	Load(ctx context.Context, notes any, values ...[]float32) error
}
