package ids

import (
	"bytes"
	"cmp"

	"github.com/walkbeam/walkbeam/internal/memory"
)

func compare(a *Column, i int, b *Column, j int) int {
	if a.Type() == String {
		return bytes.Compare(a.At(i), b.At(j))
	}
	return cmp.Compare(a.Ints[i], b.Ints[j])
}

// Union returns the ids of two results of [Number] of one type, in ascending order and each once.
func Union(a, b Column) (Column, error) {
	var missing []int32 // The positions in b of the ids that a lacks.
	var textBytes int
	places := Places(b, a)
	for j, i := range places {
		if int(i) == a.Len() || compare(&a, int(i), &b, j) != 0 {
			if missing = append(missing, int32(j)); b.Type() == String {
				textBytes += len(b.At(j))
			}
		}
	}
	count := a.Len() + len(missing)
	if a.Inner = Wider(a.Inner, b.Inner); len(missing) == 0 {
		return a, nil
	} else if count > MaxNodes {
		return a, ErrTooMany
	}
	numbers := memory.Make[int64](count + 1)
	all := Column{Ints: numbers[:0]}
	if b.Type() == String {
		all = Column{Offsets: numbers[:1], Bytes: memory.Make[byte](len(a.Bytes) + textBytes)[:0]}
	}
	from := 0
	for _, j := range missing {
		if to := int(places[j]); to > from {
			all.Append(a.Slice(from, to))
			from = to
		}
		all.Append(b.Slice(int(j), int(j)+1))
	}
	if from < a.Len() {
		all.Append(a.Slice(from, a.Len()))
	}
	all.Inner = a.Inner
	return all, nil
}

// Places returns, for each of some ascending ids, how many of all come before it. Those ascend too, and
// are of the same type.
func Places(some, all Column) []int32 {
	places, i := make([]int32, some.Len()), 0
	for j := range places {
		for i < all.Len() && compare(&all, i, &some, j) < 0 {
			i++
		}
		places[j] = int32(i)
	}
	return places
}

// Size returns the bytes that the column's ids take.
func (c *Column) Size() int64 {
	if c.Type() == String {
		return 8*int64(c.Len()) + c.Offsets[c.Len()] - c.Offsets[0]
	}
	return 8 * int64(c.Len())
}
