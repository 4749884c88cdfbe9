package alias

import (
	"math"
	"math/rand/v2"
	"testing"
)

// The chances are read off the table, so nothing here is sampled.
func TestATableHoldsItsWeights(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var builder Builder
	for range 300 {
		weights, scale := make([]float64, 1+rng.IntN(50)), []float64{1, 1e306, 1e-306}[rng.IntN(3)]
		var sum float64
		for i := range weights {
			weight := float64(rng.IntN(3) * rng.IntN(50))
			if i == 0 {
				weight++
			}
			weights[i], sum = weight*scale, sum+weight
		}
		table, chances := make([]Entry, len(weights)), make([]float64, len(weights))
		builder.Fill(table, weights)
		for i, entry := range table {
			keep := float64(entry.Keep) / (1 << 32)
			chances[entry.Pick(i, 0)] += keep / float64(len(table))
			chances[entry.Pick(i, math.MaxUint32)] += (1 - keep) / float64(len(table))
		}
		for i, chance := range chances {
			if want := weights[i] / scale / sum; math.Abs(chance-want) > 1e-9 || want == 0 && chance != 0 {
				t.Fatalf("outcome %d of %v has the chance %g, want %g", i, weights, chance, want)
			}
		}
	}
}
