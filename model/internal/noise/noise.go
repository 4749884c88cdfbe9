// Package noise has what skip-gram and LINE take from how often each node occurs: the distribution
// of negatives, and each node's learning rate.
package noise

import (
	"cmp"
	"math"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/model/internal/alias"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/internal/random"
)

// UntrainedLoss is the logistic loss of a pair whose score is zero.
const UntrainedLoss = math.Ln2

// Scales is each node's [kernel.Vector] scale, or zero for a node that never occurs.
type Scales []float32

// NewScales makes the rate fall with the square root of a node's count, as it would under Adagrad:
// rare nodes learn from their few turns, and hubs are damped with nothing thrown away, as word2vec's
// subsampling would. All rates are multiplied by damping.
func NewScales[Count int64 | float64](counts []Count, damping float64) Scales {
	const mostRate = 2
	const crowd = 8 // About how many places in a step a node with all the counts would fill.
	var total, occurring float64
	for _, count := range counts {
		if count > 0 {
			total, occurring = total+float64(count), occurring+1
		}
	}
	scales := memory.Make[float32](len(counts))
	for node, count := range counts {
		if count > 0 {
			rate := damping * min(math.Sqrt(total/occurring)/math.Sqrt(float64(count)), mostRate)
			rate /= 1 + crowd*float64(count)/total
			scales[node] = float32(math.Sqrt(rate))
		}
	}
	return scales
}

// List sets vectors to those of nodes, whose rows start at firstRow.
func (s Scales) List(vectors []kernel.Vector, nodes []int64, firstRow int) {
	kernel.Fetch(s, nodes)
	for i, node := range nodes {
		vectors[i] = kernel.Vector{Row: int32(firstRow + int(node)), Scale: s[node]}
	}
}

// Slow multiplies each node's rate by its factor, if there are any. A node that does not occur but has a
// factor gets a scale too, so that its row can hold the vector that it inherits.
func (s Scales) Slow(factors []float32) Scales {
	for node, factor := range factors {
		if factor > 0 {
			s[node] = cmp.Or(s[node], 1) * float32(math.Sqrt(float64(factor)))
		}
	}
	return s
}

// Initialise gives the row of a node that occurs dim small random values, as word2vec does.
func (s Scales) Initialise(node int, row []float32, dim int, seed uint64) {
	if node < len(s) && s[node] > 0 {
		stream := random.New(seed, random.InitialVector, uint64(node))
		stream.Fill(row[:dim], 1/(float32(dim)*s[node]))
	}
}

// AddVector adds weight times the vector that a node's row stands for to vector.
func (s Scales) AddVector(vector []float32, node int, weight float32, row []float32) {
	kernel.Active.Blend(vector, 1, vector, weight*s[node], row)
}

// AddRow undoes [Scales.AddVector].
func (s Scales) AddRow(row []float32, node int, weight float32, vector []float32) {
	if s[node] > 0 {
		kernel.Active.Blend(row, 1, row, weight/s[node], vector)
	}
}

// NewTable returns the distribution of negatives: counts to the power 3/4 (Mikolov et al., NIPS 2013).
// Some count must be positive.
func NewTable[Count int64 | float64](counts []Count) []alias.Entry {
	weights := make([]float64, len(counts))
	for node, count := range counts {
		root := math.Sqrt(float64(count))
		weights[node] = root * math.Sqrt(root)
	}
	return alias.New(weights)
}
