package vectors

import (
	"context"
	"errors"
	"fmt"

	"github.com/walkbeam/walkbeam/internal/transforms/needs"
	"github.com/walkbeam/walkbeam/internal/transforms/stage"
	"github.com/walkbeam/walkbeam/io/edgegraph"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/line"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/partition"
	"github.com/walkbeam/walkbeam/model/training"
	"github.com/walkbeam/walkbeam/transforms/changes"
)

func init() { stage.RegisterRecord[Task]() }

// Setup is what every method is told. Every worker must reach its folders.
type Setup struct {
	Partitions int    // Of the model. Zero is one.
	Dir        string // Where the trained model goes, with all that a later update needs of it. Required.

	// Work is a folder for checkpoints and for the rounds, which a run that is started again carries on from.
	// It must belong to one input and one set of settings. It is required for several partitions.
	Work string

	Update *changes.Update `json:",omitempty"` // If set, training starts from an earlier model.
}

func (s Setup) validate() error {
	if s.Partitions > 1 && s.Work == "" {
		return errors.New("several partitions need a Work folder")
	}
	return partition.Validate(s.Partitions)
}

// Task is a model to be trained. It has one method.
type Task struct {
	Setup
	Model Model // As far as it is known.

	SkipGram *skipGramTask `json:",omitempty"`
	LINE     *line.Params  `json:",omitempty"`
	TransE   *transETask   `json:",omitempty"`

	Peers int            // The tasks that are trained together, this one among them.
	Shape training.Shape // With several partitions.
	Round int            // The next one.
}

// newTask takes the dimensions of the table that the model is to be part of.
func (s Setup) newTask(name, nodes string, size edgegraph.Size, dim, tableDim int) Task {
	return Task{Setup: s, Peers: 1, Model: Model{
		Grid: s.newGrid(name, nodes, int(size.Nodes), dim, tableDim), Size: size, Summary: Summary{InstructionSet: matrix.InstructionSet()},
	}}
}

func (s Setup) newGrid(name, nodes string, rows, dim, tableDim int) Grid {
	return Grid{Name: name, IDs: nodes, Nodes: rows, Dim: dim, PartRows: needs.PartRows(rows, tableDim), Bands: []string{storage.Join(s.Dir, name)}}
}

// work returns a path among the task's work files. Another instruction set would not carry on to the same bits.
func (t Task) work(name string) string {
	return storage.Join(t.Work, fmt.Sprintf("%s-%s-%d", t.Model.Name, t.Model.InstructionSet, max(t.Partitions, 1)), name)
}

// open returns the task's method, which is valid until held is released.
func (t *Task) open(ctx context.Context, held *stagefile.Releases) (_ training.Method, err error) {
	if set := matrix.InstructionSet(); t.Partitions > 1 && set != t.Model.InstructionSet {
		return nil, fault.Usage.Errorf("one worker computes with %s and another with %s, so the vectors would depend on who trains what; "+
			"use workers of one kind", t.Model.InstructionSet, set)
	}
	t.Model.InstructionSet = matrix.InstructionSet()
	options := training.Options{Partitions: t.Partitions}
	if t.Update != nil {
		if err := t.Update.Apply(ctx, held, &options); err != nil {
			return nil, err
		}
	}
	switch {
	case t.SkipGram != nil:
		return t.SkipGram.open(ctx, held, options)
	case t.TransE != nil:
		return t.TransE.open(ctx, held, options)
	}
	g, err := stagefile.Hold(ctx, held, stagefile.ReadGraph, t.Model.Graph)
	if err != nil {
		return nil, err
	}
	t.Model.Samples = t.LINE.SamplesFor(g.Graph, options)
	return line.NewMethod(ctx, g.Graph, *t.LINE, options)
}

// origin returns the model that training starts from, or nil.
func (t Task) origin(ctx context.Context) training.Origin {
	if t.Update == nil {
		return nil
	}
	return t.Update.Origin(ctx, t.Model.Name)
}
