package use

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/links"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/pipelines/gate"
)

const (
	mainAUC = "auc.hadamard" // What a minimum for plain auc means.

	// A classifier learns from at most so many edges, and is scored on at most so many.
	mostTrainingEdges = 10_000
	mostTestEdges     = 100_000
)

// Embedder returns a vector for each node of a graph. The method Vectors of pipelines.Embedding is one.
type Embedder func(ctx context.Context, g *graph.Graph, seed uint64) (matrix.Matrix, error)

// LinkTest configures [EvalLinks]. Start from [DefaultLinkTest].
type LinkTest struct {
	HoldOut float64  // The share of the edges to hide.
	Test    []string // Tables of later edges, read like the input. With these, none are held out.
	K       int      // For recall.
	Splits  int      // Each trains anew.
	Seed    uint64
	Min     gate.Minimums
}

// DefaultLinkTest returns the settings that the command has by default.
func DefaultLinkTest() LinkTest { return LinkTest{HoldOut: 0.5, K: 50, Splits: 3, Seed: 1} }

func (t LinkTest) recall() string { return fmt.Sprint("recall@", t.K) }

func (t LinkTest) validate() error {
	names := []string{"auc", t.recall()}
	for _, operator := range links.Operators {
		names = append(names, "auc."+operator.Name)
	}
	return cmp.Or(aShare("hold out", t.HoldOut), atLeast("k", t.K, 1), between("splits", t.Splits, 1, maxSplits),
		t.Min.Validate(names...))
}

// EvalLinks trains on a graph without some of its edges, and gives the AUC with which each operator tells
// those from pairs that are no edge, and their recall among each source's K nearest nodes.
func EvalLinks(ctx context.Context, input Edges, embed Embedder, t LinkTest) (*Evaluation, error) {
	if err := t.validate(); err != nil {
		return nil, err
	}
	trial, err := newLinkTrial(ctx, input, t)
	if err != nil {
		return nil, err
	}
	var all samples
	for split := range uint64(t.Splits) {
		s, err := trial.split(ctx, t.Seed+split)
		if err != nil {
			return nil, err
		}
		progress.Begin(ctx, fmt.Sprintf("Training on split %d of %d", split+1, t.Splits), 0, "")
		quiet := progress.Without(ctx)
		vectors, err := embed(quiet, s.known, t.Seed+split)
		if err == nil {
			err = s.addAUC(quiet, &all, vectors, links.Operators)
		}
		if err != nil {
			return nil, err
		}
		byCosine, byDegree, err := s.Recall(quiet, vectors, t.K, t.Seed+split)
		if err != nil {
			return nil, err
		}
		all.add(t.recall(), trial.seenShare*byCosine, trial.seenShare*byDegree)
	}
	return (&Evaluation{all.scores(), "popularity", trial.figures}).gated(t.Min)
}

// linkTrial is a graph, and the way that edges to find are taken from it.
type linkTrial struct {
	LinkTest
	*Nodes
	graph     *graph.Graph
	later     []links.Pair // The new edges of Test between nodes of the graph.
	seenShare float64      // Their share of all its new edges. The others are misses.
	figures   map[string]any
}

func newLinkTrial(ctx context.Context, input Edges, t LinkTest) (*linkTrial, error) {
	g, err := input.build(ctx)
	if err != nil {
		return nil, err
	}
	trial := &linkTrial{LinkTest: t, graph: g.Graph, seenShare: 1, figures: map[string]any{"splits": t.Splits, "nodes": g.Nodes()}}
	if trial.Nodes, err = newNodes(input.Paths[0], g.IDs); err != nil || len(t.Test) == 0 {
		return trial, err
	}
	input.Paths = t.Test
	return trial, trial.readLater(ctx, input)
}

func (t *linkTrial) readLater(ctx context.Context, in Edges) error {
	in.Graph.Directed = true // Recall asks for the destination of each source, whatever the graph.
	g, err := in.build(ctx)
	if err != nil {
		return err
	}
	rows, err := t.find(g.IDs)
	if err != nil {
		return err
	}
	unseen, repeated, example := 0, 0, ""
	for _, edge := range links.Pairs(g.Graph) {
		switch p := (links.Pair{Src: rows[edge.Src], Dst: rows[edge.Dst]}); {
		case p.Src == ids.Absent:
			unseen, example = unseen+1, g.IDs.Text(int(edge.Src))
		case p.Dst == ids.Absent:
			unseen, example = unseen+1, g.IDs.Text(int(edge.Dst))
		case links.Linked(t.graph, p):
			repeated++
		default:
			t.later = append(t.later, p)
		}
	}
	if len(t.later) == 0 && unseen > repeated {
		return fault.BadData.Errorf("%s: no new edge joins two nodes of the graph: %w", in.Paths[0], t.unknown(example))
	} else if len(t.later) == 0 {
		return fault.BadData.Errorf("%s has no edge that %s lacks", in.Paths[0], t.Name)
	}
	t.seenShare = float64(len(t.later)) / float64(len(t.later)+unseen)
	t.figures["test_edges"], t.figures["unseen_edges"], t.figures["already_known"] = len(t.later)+unseen, unseen, repeated
	return nil
}

// linkSplit is one choice of the edges to learn from, and of the examples to score with.
type linkSplit struct {
	*links.Task
	known       *graph.Graph
	train, test links.Examples
}

func (t *linkTrial) split(ctx context.Context, seed uint64) (s *linkSplit, err error) {
	s, hidden, pairs := &linkSplit{known: t.graph}, t.later, len(links.Pairs(t.graph))
	if t.figures["train_edges"] = pairs; hidden == nil {
		if s.known, hidden = links.HoldOut(t.graph, t.HoldOut, seed); len(hidden) == 0 {
			return nil, fault.BadData.Errorf("%s has no cycle, so no edge can be held out without cutting it; --test scores later edges", t.Name)
		}
		if wanted := int(math.Round(t.HoldOut * float64(pairs))); len(hidden) < wanted && seed == t.Seed {
			progress.Notice(ctx, "%d edges are held out and not %d, so that what was connected stays so", len(hidden), wanted)
		}
		t.figures["train_edges"], t.figures["test_edges"] = pairs-len(hidden), len(hidden)
	}
	s.Task = links.NewTask(s.known, hidden, t.types)
	if s.train, err = s.Training(mostTrainingEdges, seed); err == nil {
		s.test, err = s.Test(mostTestEdges, seed)
	}
	if err != nil {
		return nil, fault.BadData.Errorf("%s: %w", t.Name, err)
	}
	return s, nil
}

func (s *linkSplit) addAUC(ctx context.Context, all *samples, vectors matrix.Matrix, operators []links.Operator) error {
	areas := make([]float64, len(operators))
	err := parallel.For(ctx, len(operators), func(_, i int) (err error) {
		areas[i], err = operators[i].AUC(ctx, vectors, s.train, s.test)
		return err
	})
	if err != nil {
		return err
	}
	trivial, err := s.PopularityAUC(s.test)
	for i, operator := range operators {
		all.add("auc."+operator.Name, areas[i], trivial)
	}
	return err
}
