// Package transe trains vectors for the entities and relations of a knowledge graph by TransE
// (Bordes, Usunier, García-Durán, Weston and Yakhnenko, NIPS 2013): for a true triple, head + relation
// lies near tail. It runs on many threads, with the same result on any number of them.
//
// A batch of triples is scored in both directions against negatives that it shares, which makes a
// step three small matrix products, and each row has its own Adagrad rate. Both follow
// PyTorch-BigGraph (Lerer et al., SysML 2019). Entities keep length one, as in the paper.
package transe

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/walkbeam/walkbeam/model/internal/setting"
	"github.com/walkbeam/walkbeam/model/ranking"
	"github.com/walkbeam/walkbeam/model/training"
	"github.com/walkbeam/walkbeam/model/triples"
)

// Loss is what training lowers.
type Loss string

// The losses.
const (
	// Softmax is the cross-entropy of picking the true entity from among the negatives. It dwells on
	// the nearest wrong answers, and so ranks best.
	Softmax Loss = "softmax"
	// Margin is the paper's: each negative should lie a margin further away than the true entity.
	Margin Loss = "margin"
)

// Limits of [Params].
const (
	MaxNegatives = 4096
)

// Params configures [Train]. Start from [Defaults].
type Params struct {
	Dim          int     `json:"dim"`  // Values in a vector.
	Norm         int     `json:"norm"` // Of the distance: 1 or 2.
	Loss         Loss    `json:"loss"`
	Negatives    int     `json:"negatives"`     // Entities that each end of a triple is told apart from.
	Epochs       int     `json:"epochs"`        // Passes over the triples. Zero chooses from their number.
	LearningRate float64 `json:"learning_rate"` // The length of an entity's first step. It falls linearly.
	Seed         uint64  `json:"seed"`
}

// Defaults returns the settings that rank best.
func Defaults() Params {
	return Params{Dim: 128, Norm: 1, Loss: Softmax, Negatives: 128, LearningRate: 1.5, Seed: 1}
}

// Validate reports a setting that is out of range.
func (p Params) Validate() error {
	switch {
	case p.Norm != 1 && p.Norm != 2:
		return fmt.Errorf("norm must be 1 or 2, not %d", p.Norm)
	case p.Loss != Softmax && p.Loss != Margin:
		return fmt.Errorf("loss must be softmax or margin, not %q", p.Loss)
	}
	return cmp.Or(setting.Common(p.Dim, p.Epochs, p.LearningRate), setting.UpTo("negatives", p.Negatives, MaxNegatives))
}

// epochs returns the passes over facts. Small and sparse graphs get more, since a vector needs about as
// many steps to settle however few triples it is in.
func (p Params) epochs(facts Facts) int {
	const leastSteps, stepsPerEntity, fewest, most = 7_000_000, 100, 10, 300
	steps := max(leastSteps, stepsPerEntity*facts.Entities)
	return cmp.Or(p.Epochs, min(max((steps-1)/len(facts.Triples)+1, fewest), most))
}

// Facts is what to train on.
type Facts struct {
	Entities, Relations int
	Triples             []triples.Triple // As [triples.Distinct] returns them.

	// Valid, if there are any, are ranked as training goes. It stops once their filtered MRR no longer
	// improves, and returns the vectors that scored best. Those that are not seen count as misses.
	Valid []triples.Triple
}

// Result is a trained model.
type Result struct {
	ranking.Model
	Epochs      int   // Behind the vectors, rounded up.
	ZeroVectors int64 // Entities that are in no triple. The others have length one.

	// Loss is the mean loss of a question in each of up to 20 equal parts of the training.
	Loss []float64

	// ValidMRR is the filtered MRR of the validation triples at each check.
	ValidMRR []float64
}

// Train learns one vector for each entity and for each relation.
func Train(ctx context.Context, facts Facts, params Params) (Result, error) {
	m, err := NewMethod(facts, params, training.Options{})
	if err != nil {
		return Result{}, err
	}
	all, report, err := training.Learn(ctx, m)
	if err != nil {
		return Result{}, err
	}
	model := ranking.Model{Entities: all.Slice(0, facts.Entities), Relations: all.Slice(facts.Entities, all.Rows()), Norm: params.Norm}
	return Result{model, cmp.Or(report.Epochs, m.Shape().Epochs), model.Entities.ZeroRows(), report.Loss(), report.Scores}, nil
}

func (f Facts) check() error {
	if len(f.Triples) == 0 {
		return errors.New("there are no triples to train on")
	}
	for _, t := range f.Triples {
		if !t.Seen() || int(max(t.Head, t.Tail)) >= f.Entities || int(t.Relation) >= f.Relations {
			return fmt.Errorf("triple %v is outside %d entities and %d relations", t, f.Entities, f.Relations)
		}
	}
	return nil
}
