package use

import (
	"cmp"
	"context"
	"slices"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/model/links"
	"github.com/walkbeam/walkbeam/model/walk"
)

// TuneParams configures [Tune]. Start from [DefaultTuneParams].
type TuneParams struct {
	P, Q []float64

	// With Nodes.Labels the score is micro_f1, and otherwise the Hadamard AUC of Links.
	Nodes NodeTest
	Links LinkTest
}

// DefaultTuneParams returns the grid of the node2vec paper.
func DefaultTuneParams() TuneParams {
	g := TuneParams{P: []float64{0.25, 0.5, 1, 2, 4}, Q: []float64{0.25, 0.5, 1, 2, 4}, Nodes: DefaultNodeTest(), Links: DefaultLinkTest()}
	g.Links.Splits = 1 // Each would train the whole grid again.
	return g
}

// Trial is one point of a grid.
type Trial struct {
	P      float64 `json:"p"`
	Q      float64 `json:"q"`
	Score  float64 `json:"score"`
	Spread float64 `json:"spread"` // The standard deviation over the splits.
}

// Tuning is the outcome of [Tune].
type Tuning struct {
	Score    string  `json:"score"` // Its name.
	Baseline float64 `json:"baseline"`
	Best     Trial   `json:"best"`
	Trials   []Trial `json:"trials"` // By p, and then by q.
}

// Tune trains at each p and q of a grid, with what embedder returns for them. All trials share one graph
// and the same splits.
func Tune(ctx context.Context, input Edges, embedder func(p, q float64) Embedder, grid TuneParams) (*Tuning, error) {
	tuning, err := grid.trials()
	if err != nil {
		return nil, err
	}
	judge, err := grid.judge(ctx, input)
	if err != nil {
		return nil, err
	}
	progress.Begin(ctx, "Trying p and q", int64(len(tuning.Trials)), "trials")
	for i := range tuning.Trials {
		t := &tuning.Trials[i]
		score, err := judge(progress.Without(ctx), embedder(t.P, t.Q))
		if err != nil {
			return nil, err
		}
		t.Score, t.Spread, tuning.Score, tuning.Baseline = score.Value, score.Spread, score.Name, score.Baseline
		progress.Add(ctx, 1)
	}
	bias := func(t Trial) float64 { return max(t.P, 1/t.P) * max(t.Q, 1/t.Q) } // Less of it wins a tie, as it walks faster.
	tuning.Best = slices.MaxFunc(tuning.Trials, func(a, b Trial) int {
		return cmp.Or(cmp.Compare(a.Score, b.Score), cmp.Compare(bias(b), bias(a)))
	})
	return tuning, nil
}

func (g TuneParams) trials() (*Tuning, error) {
	distinct := func(values []float64) []float64 { return slices.Compact(slices.Sorted(slices.Values(values))) }
	tuning, params := new(Tuning), walk.Defaults()
	for _, params.P = range distinct(g.P) {
		for _, params.Q = range distinct(g.Q) {
			if err := params.Validate(); err != nil {
				return nil, fault.Usage.Wrap(err)
			}
			tuning.Trials = append(tuning.Trials, Trial{P: params.P, Q: params.Q})
		}
	}
	return tuning, cmp.Or(atLeast("the number of trials", len(tuning.Trials), 1), g.Nodes.validate(), g.Links.validate())
}

// judge reads the input, and returns what scores one way to embed it.
func (g TuneParams) judge(ctx context.Context, input Edges) (func(context.Context, Embedder) (Score, error), error) {
	trial, err := newLinkTrial(ctx, input, g.Links)
	if err != nil {
		return nil, err
	}
	if g.Nodes.Labels == "" {
		return trial.judge(ctx)
	}
	labels, err := trial.readLabels(ctx, g.Nodes.Labels)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, embed Embedder) (Score, error) {
		vectors, err := embed(ctx, trial.graph, g.Nodes.Seed)
		if err != nil {
			return Score{}, err
		}
		evaluation, err := g.Nodes.run(ctx, labels, vectors)
		if err != nil {
			return Score{}, err
		}
		return evaluation.Score("micro_f1"), nil
	}, labels.learnable()
}

func (t *linkTrial) judge(ctx context.Context) (_ func(context.Context, Embedder) (Score, error), err error) {
	splits := make([]*linkSplit, t.Splits)
	for i := range splits {
		if splits[i], err = t.split(ctx, t.Seed+uint64(i)); err != nil {
			return nil, err
		}
	}
	return func(ctx context.Context, embed Embedder) (Score, error) {
		var all samples
		for i, s := range splits {
			vectors, err := embed(ctx, s.known, t.Seed+uint64(i))
			if err == nil {
				err = s.addAUC(ctx, &all, vectors, []links.Operator{links.Hadamard})
			}
			if err != nil {
				return Score{}, err
			}
		}
		return all.scores()[0], nil
	}, nil
}
