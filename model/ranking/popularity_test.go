package ranking

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/walkbeam/walkbeam/model/triples"
)

func TestPopularityEqualsCountingByHand(t *testing.T) {
	const entities = 9
	rng, all := rand.New(rand.NewPCG(1, 2)), []triples.Triple{}
	for range 70 {
		all = append(all, triples.Triple{Head: rng.Int32N(entities), Relation: rng.Int32N(3), Tail: rng.Int32N(entities)})
	}
	all, _ = triples.Distinct(t.Context(), all)
	rng.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	known, _ := NewKnown(t.Context(), all)
	filtered, raw := Popularity(entities, append(all[:15:15], triples.Triple{Head: -1}), known)
	for side := range 2 {
		counts := map[[2]int32]int{}
		for _, fact := range all[15:] {
			counts[[2]int32{fact.Relation, fact.Tail}]++
		}
		for i, q := range all[:15] {
			wantFiltered, wantRaw := 1.0, 1.0
			for other := range int32(entities) {
				if gap := counts[[2]int32{q.Relation, other}] - counts[[2]int32{q.Relation, q.Tail}]; other != q.Tail && gap >= 0 {
					step := min(0.5+float64(gap), 1)
					if wantRaw += step; !slices.Contains(all, triples.Triple{Head: q.Head, Relation: q.Relation, Tail: other}) {
						wantFiltered += step
					}
				}
			}
			if filtered[2*i+side] != wantFiltered || raw[2*i+side] != wantRaw {
				t.Errorf("%v, side %d: %g and %g, want %g and %g", q, side, filtered[2*i+side], raw[2*i+side], wantFiltered, wantRaw)
			}
		}
		for i := range all {
			all[i] = all[i].Reversed()
		}
	}
	if filtered[30] != Miss || raw[31] != Miss {
		t.Error("an unseen triple has a rank")
	}
}
