// Package skipgram trains vectors on walks by skip-gram with negative sampling (Mikolov et al.,
// NIPS 2013), on many threads and with the same result on any number of them.
//
// Four consecutive centres share their window and their negatives, which makes a step one small
// matrix product (Ji et al., "Parallelizing Word2Vec in Shared and Distributed Memory", 2016).
package skipgram

import (
	"cmp"
	"context"
	"iter"

	"github.com/walkbeam/walkbeam/model/internal/setting"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/training"
	"github.com/walkbeam/walkbeam/model/walk"
)

// Limits of [Params].
const (
	MaxWindow    = 1000
	MaxNegatives = 100
)

// Params configures [Train]. Start from [Defaults].
type Params struct {
	Dim          int     `json:"dim"`           // Values in a vector.
	Window       int     `json:"window"`        // How far to each side contexts reach; nearer ones count more often.
	Negatives    int     `json:"negatives"`     // The weight of noise against each true pair.
	Epochs       int     `json:"epochs"`        // Passes over the corpus. Zero chooses from its size.
	LearningRate float64 `json:"learning_rate"` // At the start, for a node of average frequency. It falls with time and with the loss.
	Seed         uint64  `json:"seed"`
}

// Defaults returns the usual settings of node2vec.
func Defaults() Params {
	return Params{Dim: 128, Window: 10, Negatives: 5, LearningRate: 0.025, Seed: 1}
}

// Validate reports a setting that is out of range.
func (p Params) Validate() error {
	return cmp.Or(setting.Common(p.Dim, p.Epochs, p.LearningRate),
		setting.UpTo("window", p.Window, MaxWindow), setting.UpTo("negatives", p.Negatives, MaxNegatives))
}

// Corpus is the walks to train on, over nodes numbered from zero.
type Corpus struct {
	// Counts is how often each node occurs, by [walk.Batch.Count].
	Counts []int64

	// Walks is read once per epoch. Only the order of the walks matters, not how they are batched.
	Walks iter.Seq2[*walk.Batch, error]

	// Passages may stand in for Walks where a [Cutter] has cut them, so that a bucket reads only its two
	// partitions. It may leave out passages whose centres all come before the one numbered first.
	Passages func(centres, contexts int, first int64) iter.Seq2[Passage, error]
}

// Result is a trained model.
type Result struct {
	// Vectors has the mean of each node's centre and context vectors, or zero if its count is.
	Vectors matrix.Matrix
	Epochs  int

	// Loss is the mean logistic loss of a sample of pairs, true and negative, in each of up to 20
	// equal parts of the training. Untrained vectors score ln 2.
	Loss []float64
}

// Train learns one vector for each node of the corpus.
func Train(ctx context.Context, corpus Corpus, params Params) (Result, error) {
	m, err := NewMethod(corpus, params, training.Options{})
	if err != nil {
		return Result{}, err
	}
	vectors, report, err := training.Learn(ctx, m)
	return Result{vectors, m.Shape().Epochs, report.Loss()}, err
}
