package ranking

import (
	"slices"

	"github.com/walkbeam/walkbeam/model/triples"
)

// Popularity ranks test triples with no vectors, as a baseline: an answer is as good as the number of
// other known triples that have it in the same place with the same relation. known must hold test. The
// ranks are laid out as those of a [Result].
func Popularity(entities int, test []triples.Triple, known Known) (filtered, raw []float64) {
	filtered, raw = slices.Repeat([]float64{Miss}, 2*len(test)), slices.Repeat([]float64{Miss}, 2*len(test))
	for side, facts := range [][]triples.Triple{known.forward, known.backward} {
		tests, asked := map[int32][]int{}, map[triples.Triple]bool{} // The first by relation.
		question := func(i int) triples.Triple { return [...]triples.Triple{test[i], test[i].Reversed()}[side] }
		for i, t := range test {
			if t.Seen() {
				tests[t.Relation], asked[question(i)] = append(tests[t.Relation], i), true
			}
		}
		answers := map[int32][]int32{}
		for _, t := range facts {
			if !asked[t] {
				answers[t.Relation] = append(answers[t.Relation], t.Tail)
			}
		}

		counts := make([]int32, entities)
		for relation, places := range tests {
			ahead := tally(answers[relation], counts)
			for _, i := range places {
				q := question(i)
				own := counts[q.Tail]
				raw[2*i+side] = float64(ahead[own]+ahead[own+1]+1) / 2
				filtered[2*i+side] = raw[2*i+side]
				for _, other := range triples.About(facts, q.Head, relation) {
					if other.Tail != q.Tail {
						filtered[2*i+side] -= float64(halves(own, counts[other.Tail])) / 2
					}
				}
			}
			for _, answer := range answers[relation] {
				counts[answer] = 0
			}
		}
	}
	return filtered, raw
}

// tally counts answers into counts, which is all zero, and returns how many entities reach each count.
func tally(answers, counts []int32) (reaching []int) {
	reaching = make([]int, len(answers)+2)
	reaching[0] = len(counts)
	for _, answer := range answers {
		counts[answer]++
		reaching[counts[answer]]++
	}
	return reaching
}
