// Package triples holds the facts of a knowledge graph, over entities and relations that are each
// numbered from zero.
package triples

import (
	"cmp"
	"context"
	"slices"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/internal/parallel"
)

// Triple says that Head stands in Relation to Tail. A negative number, such as ids.Absent, is an
// entity or relation that a model has not seen.
type Triple struct{ Head, Relation, Tail int32 }

// Seen reports whether t has no negative number.
func (t Triple) Seen() bool { return t.Head|t.Relation|t.Tail >= 0 }

// Reversed returns t with its ends swapped.
func (t Triple) Reversed() Triple { return Triple{t.Tail, t.Relation, t.Head} }

// Zip returns the triples whose parts are in three lists of one length.
func Zip(heads, relations, tails []int32) []Triple {
	list := make([]Triple, len(heads))
	for i, head := range heads {
		list[i] = Triple{head, relations[i], tails[i]}
	}
	return list
}

// Compare orders triples by head, then relation, then tail.
func Compare(a, b Triple) int {
	if a.Head != b.Head {
		return cmp.Compare(a.Head, b.Head)
	}
	return cmp.Compare(int64(a.Relation)<<32+int64(a.Tail), int64(b.Relation)<<32+int64(b.Tail))
}

// Distinct returns each seen triple of lists once, in the order of [Compare]. So the result is the
// same in whatever order they come.
func Distinct(ctx context.Context, lists ...[]Triple) ([]Triple, error) {
	const bucketShift = 4 // Sixteen heads are sorted together.
	var next []int
	for _, list := range lists {
		for _, t := range list {
			if bucket := int(t.Head >> bucketShift); t.Seen() {
				if bucket >= len(next) {
					next = append(next, make([]int, bucket+1-len(next))...)
				}
				next[bucket]++
			}
		}
	}
	starts := make([]int, len(next)+1)
	for bucket, count := range next {
		next[bucket], starts[bucket+1] = starts[bucket], starts[bucket]+count
	}
	all := memory.Make[Triple](starts[len(next)])
	for _, list := range lists {
		for _, t := range list {
			if bucket := t.Head >> bucketShift; t.Seen() {
				all[next[bucket]] = t
				next[bucket]++
			}
		}
	}
	err := parallel.Each(ctx, len(next), func(_, bucket int) { slices.SortFunc(all[starts[bucket]:starts[bucket+1]], Compare) })
	return slices.Compact(all), err
}

// About returns those of sorted, a result of [Distinct], that have the given head and relation.
func About(sorted []Triple, head, relation int32) []Triple {
	from, _ := slices.BinarySearchFunc(sorted, Triple{head, relation, 0}, Compare)
	to, _ := slices.BinarySearchFunc(sorted, Triple{head, relation + 1, 0}, Compare)
	return sorted[from:to]
}
