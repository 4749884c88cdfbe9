package use

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/pipelines/gate"
)

const maxSplits = 1000

// Score is one measure of quality.
type Score struct {
	Name     string  // Such as micro_f1, or auc.hadamard.
	Value    float64 // The mean over the splits.
	Spread   float64 // Their standard deviation; zero if there is only one.
	Baseline float64 // The mean for a trivial method.
}

// Evaluation is how good some vectors are.
//
// A function that takes minimums returns its evaluation even if one is missed, beside an error of
// kind [fault.Quality].
type Evaluation struct {
	Scores   []Score
	Baseline string         // What the trivial method is.
	Figures  map[string]any // What was scored: how many splits, ids, edges and so on.
}

// Score returns the score of a name, or the zero Score.
func (e *Evaluation) Score(name string) Score {
	if i := slices.IndexFunc(e.Scores, func(s Score) bool { return s.Name == name }); i >= 0 {
		return e.Scores[i]
	}
	return Score{}
}

// MarshalJSON gives each value under its name, with auc.l1 as l1 within auc. The objects spread and
// baseline have the same form.
func (e *Evaluation) MarshalJSON() ([]byte, error) {
	nested := func(of func(Score) float64) map[string]any {
		top := map[string]any{}
		for _, s := range e.Scores {
			group, name, within := strings.Cut(s.Name, ".")
			if !within {
				top[s.Name] = of(s)
			} else if inner, ok := top[group].(map[string]float64); ok {
				inner[name] = of(s)
			} else {
				top[group] = map[string]float64{name: of(s)}
			}
		}
		return top
	}
	all := nested(func(s Score) float64 { return s.Value })
	all["spread"] = nested(func(s Score) float64 { return s.Spread })
	all["baseline"] = nested(func(s Score) float64 { return s.Baseline })
	all["baseline_method"] = e.Baseline
	maps.Copy(all, e.Figures)
	return json.Marshal(all)
}

// gated returns the evaluation, and an error if it misses a minimum.
func (e *Evaluation) gated(least gate.Minimums) (*Evaluation, error) {
	values := map[string]float64{}
	for _, s := range e.Scores {
		if values[s.Name] = s.Value; s.Name == mainAUC {
			values["auc"] = s.Value
		}
	}
	return e, least.Check(values)
}

// samples gathers scores split by split.
type samples struct {
	names             []string
	values, baselines map[string][]float64
}

func (s *samples) add(name string, value, baseline float64) {
	if s.values == nil {
		s.values, s.baselines = map[string][]float64{}, map[string][]float64{}
	}
	if s.values[name] == nil {
		s.names = append(s.names, name)
	}
	s.values[name], s.baselines[name] = append(s.values[name], value), append(s.baselines[name], baseline)
}

func (s *samples) scores() (scores []Score) {
	for _, name := range s.names {
		score := Score{Name: name, Value: stat.Mean(s.values[name], nil), Baseline: stat.Mean(s.baselines[name], nil)}
		if len(s.values[name]) > 1 {
			score.Spread = stat.StdDev(s.values[name], nil)
		}
		scores = append(scores, score)
	}
	return scores
}

// aShare reports a setting that is not strictly between 0 and 1.
func aShare(name string, share float64) error {
	if !(share > 0 && share < 1) {
		return fault.Usage.Errorf("%s must lie between 0 and 1, not %g", name, share)
	}
	return nil
}
