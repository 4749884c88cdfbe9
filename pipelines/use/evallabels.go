package use

import (
	"cmp"
	"context"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/model/classify"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/pipelines/gate"
)

const commonestLabel = "the commonest label"

// NodeTest configures [Table.EvalNodes]. Start from [DefaultNodeTest].
type NodeTest struct {
	Labels     string  // A table with the columns id and label; an id may have several rows. Required.
	TrainShare float64 // Of the labelled ids, to learn from.
	Splits     int
	Seed       uint64
	Min        gate.Minimums
}

// DefaultNodeTest returns the settings that the command has by default.
func DefaultNodeTest() NodeTest { return NodeTest{TrainShare: 0.5, Splits: 5, Seed: 1} }

func (t NodeTest) validate() error {
	return cmp.Or(aShare("train share", t.TrainShare), between("splits", t.Splits, 1, maxSplits),
		t.Min.Validate("micro_f1", "macro_f1"))
}

// EvalNodes gives micro_f1 and macro_f1 by DeepWalk's protocol. A labelled id with no row counts as the
// zero vector.
func (e *Table) EvalNodes(ctx context.Context, t NodeTest) (*Evaluation, error) {
	if err := t.validate(); err != nil {
		return nil, err
	}
	labels, err := e.readLabels(ctx, t.Labels)
	if err != nil {
		return nil, err
	}
	return t.run(ctx, labels, e.Matrix)
}

func (t NodeTest) run(ctx context.Context, labels *labelling, vectors matrix.Matrix) (*Evaluation, error) {
	if err := labels.learnable(); err != nil {
		return nil, err
	}
	var all samples
	examples := labels.Labelled
	examples.Vectors = vectors
	progress.Begin(ctx, "Scoring", int64(t.Splits), "splits")
	for split := range uint64(t.Splits) {
		model, trivial, err := examples.ScoreSplit(ctx, t.TrainShare, t.Seed-1+split)
		if err != nil {
			return nil, err
		}
		all.add("micro_f1", model.Micro, trivial.Micro)
		all.add("macro_f1", model.Macro, trivial.Macro)
		progress.Add(ctx, 1)
	}
	return (&Evaluation{all.scores(), commonestLabel, labels.figures(t.Splits)}).gated(t.Min)
}

func (l *labelling) figures(splits int) map[string]any {
	return map[string]any{"splits": splits, "labelled": len(l.Rows), "labels": l.Count, "without_vector": absent(l.Rows)}
}

// GraphTest configures [Table.EvalGraphs]. Start from [DefaultGraphTest].
type GraphTest struct {
	Labels     string // A table with the columns id and label, and one row for each id. Required.
	Classifier classify.Method
	Splits     int // The folds.
	Seed       uint64
	Min        gate.Minimums
}

// DefaultGraphTest returns the settings that the command has by default.
func DefaultGraphTest() GraphTest { return GraphTest{Classifier: classify.RBF, Splits: 10, Seed: 1} }

// EvalGraphs gives the accuracy over stratified folds. A labelled id with no row counts as the zero vector.
func (e *Table) EvalGraphs(ctx context.Context, t GraphTest) (*Evaluation, error) {
	if err := cmp.Or(between("splits", t.Splits, 2, maxSplits), t.Min.Validate("accuracy")); err != nil {
		return nil, err
	}
	labels, err := e.readLabels(ctx, t.Labels)
	if err != nil {
		return nil, err
	}
	return t.run(ctx, labels, e.Matrix)
}

func (t GraphTest) run(ctx context.Context, labels *labelling, vectors matrix.Matrix) (*Evaluation, error) {
	examples, err := labels.asClasses(ctx, t.Classifier, t.Seed)
	if err != nil {
		return nil, err
	}
	examples.Vectors = vectors
	progress.Begin(ctx, "Scoring", int64(t.Splits), "folds")
	accuracy, trivial, err := examples.CrossValidate(ctx, t.Classifier, t.Splits, t.Seed-1)
	if err != nil {
		return nil, err
	}
	var all samples
	for fold := range accuracy {
		all.add("accuracy", accuracy[fold], trivial[fold])
	}
	figures := labels.figures(len(accuracy))
	figures["classifier"] = t.Classifier
	return (&Evaluation{all.scores(), commonestLabel, figures}).gated(t.Min)
}
