package triples

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestDistinctIsTheSortedSetOfSeenTriples(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var all []Triple
	want := map[Triple]bool{}
	for range 5000 {
		each := Triple{rng.Int32N(100) - 1, rng.Int32N(4) - 1, rng.Int32N(12) - 1}
		if all = append(all, each); min(each.Head, each.Relation, each.Tail) >= 0 {
			want[each] = true
		}
	}
	got, err := Distinct(t.Context(), all[:100], nil, all[100:])
	if err != nil || len(got) != len(want) {
		t.Fatalf("%d triples and error %v, want %d", len(got), err, len(want))
	}
	key := func(t Triple) []int32 { return []int32{t.Head, t.Relation, t.Tail} }
	for i, each := range got {
		if !want[each] || i > 0 && slices.Compare(key(got[i-1]), key(each)) >= 0 {
			t.Fatalf("triple %d, %v, is made up or out of order", i, each)
		}
		others := func(t Triple) bool { return t.Head != each.Head || t.Relation != each.Relation }
		if about := About(got, each.Head, each.Relation); !slices.Equal(about, slices.DeleteFunc(slices.Clone(got), others)) {
			t.Fatalf("about %v: %v", each, about)
		}
	}
}
