// Package anonymous finds how a graph's anonymous walks are distributed (Micali and Zhu, 2016; Ivanov
// and Burnaev, "Anonymous Walk Embeddings", ICML 2018).
//
// The pattern of a walk replaces each node with its rank by first visit: a-b-a and x-y-x are both 1-2-1.
// A walk starts at a uniform node, steps by edge weight, and stays where it is at a dead end.
// Results are the same on every processor.
package anonymous

import (
	"context"
	"fmt"
	"math"

	"github.com/walkbeam/walkbeam/model/collection"
	"github.com/walkbeam/walkbeam/model/internal/flock"
)

// MaxSamples is the most walks that are drawn from one graph.
const MaxSamples = 1 << 40

// Params configures a [Counter]. Start from [Defaults].
type Params struct {
	Length  int     `json:"anon_length"` // Nodes in a walk, the start included.
	Epsilon float64 `json:"epsilon"`     // The total absolute error that a sampled distribution may have.
	Delta   float64 `json:"delta"`       // The chance that it has more.
	Seed    uint64  `json:"seed"`
}

// Defaults returns the usual settings.
func Defaults() Params { return Params{Length: 7, Epsilon: 0.1, Delta: 0.01, Seed: 1} }

// Validate reports a setting that is out of range.
func (p Params) Validate() error {
	switch {
	case p.Length < 2 || p.Length > MaxLength:
		return fmt.Errorf("anon length must be from 2 to %d, which has %d patterns, not %d", MaxLength, Patterns(MaxLength), p.Length)
	case !(p.Epsilon > 0 && p.Epsilon <= 2):
		return fmt.Errorf("epsilon must be above 0 and at most 2, not %g", p.Epsilon)
	case !(p.Delta > 0 && p.Delta < 1):
		return fmt.Errorf("delta must be between 0 and 1, not %g", p.Delta)
	case p.samples() > MaxSamples:
		return fmt.Errorf("epsilon %g needs %.3g walks for each graph, and the limit is %.3g",
			p.Epsilon, p.samples(), float64(MaxSamples))
	}
	return nil
}

// Samples returns m = ⌈2/ε² · (ln(2^η − 2) − ln δ)⌉ for η patterns: enough walks for an error within ε
// with a chance of 1 − δ (Weissman et al., 2003). The params must be valid.
func (p Params) Samples() int64 { return int64(p.samples()) }

func (p Params) samples() float64 {
	patterns := Patterns(p.Length)
	logSubsets := float64(float64(patterns)*math.Ln2) + math.Log1p(-math.Ldexp(1, 1-patterns))
	return math.Ceil(2 / (p.Epsilon * p.Epsilon) * (logSubsets - math.Log(p.Delta)))
}

// Tally is what is known of one graph's patterns.
type Tally struct {
	Exact  bool
	Values []float64 // For each pattern, its probability if Exact, and otherwise how many walks had it.
}

// Probability returns the chance of a pattern, given [Params.Samples].
func (t Tally) Probability(pattern int, samples int64) float64 {
	if t.Exact {
		return t.Values[pattern]
	}
	return t.Values[pattern] / float64(samples)
}

// Count returns how many of the samples had a pattern, or would be expected to.
func (t Tally) Count(pattern int, samples int64) int64 {
	if t.Exact {
		return int64(math.Round(t.Values[pattern] * float64(samples)))
	}
	return int64(t.Values[pattern])
}

// Counter counts the patterns of one graph after another. It is not safe for concurrent use.
type Counter struct {
	samples    int64
	values     []float64
	counts     []uint32
	sampler    *Sampler
	enumerator enumerator
}

// NewCounter returns a counter. The params must be valid.
func NewCounter(params Params) *Counter {
	patterns := Patterns(params.Length)
	return &Counter{
		samples: params.Samples(), values: make([]float64, patterns), counts: make([]uint32, patterns),
		sampler: NewSampler(params.Length, params.Seed), enumerator: enumerator{completions: completions(params.Length)},
	}
}

// Count enumerates the walks of g if that is cheaper than sampling them. The result depends only on g
// and the settings, and is valid until the next call. A graph with no nodes has no patterns.
func (c *Counter) Count(ctx context.Context, g collection.View) (Tally, error) {
	return c.CountShare(ctx, g, 0, 1)
}

// CountShare does one of several equal shares of [Counter.Count]. Their values add up to its values exactly.
func (c *Counter) CountShare(ctx context.Context, g collection.View, share, shares int) (Tally, error) {
	clear(c.values)
	switch {
	case c.enumerator.hasMoreWalks(g, c.samples):
		return Tally{false, c.values}, c.sample(ctx, g, share, shares)
	case share == 0:
		return Tally{true, c.values}, c.enumerator.enumerate(ctx, g, c.values)
	}
	return Tally{true, c.values}, nil
}

// sample adds the counts of one share of the walks to the values.
func (c *Counter) sample(ctx context.Context, g collection.View, share, shares int) error {
	const flocksAtOnce = 1 << 12 // Between looks at the context. The counts cannot overflow meanwhile.
	c.sampler.Load(g)
	flocks := (c.samples + flock.Size - 1) / flock.Size
	from, to := flocks*int64(share)/int64(shares), flocks*int64(share+1)/int64(shares)
	for ; from < to && ctx.Err() == nil; from += flocksAtOnce {
		counts := c.counts
		for number := from; number < min(to, from+flocksAtOnce); number++ {
			for _, pattern := range c.sampler.Draw(number)[:min(flock.Size, c.samples-number*flock.Size)] {
				counts[pattern]++
			}
		}
		for pattern, count := range counts {
			c.values[pattern] += float64(count)
		}
		clear(counts)
	}
	return context.Cause(ctx)
}
