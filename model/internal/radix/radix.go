// Package radix sorts 64-bit keys in time linear in their number.
package radix

import (
	"math/bits"

	"github.com/walkbeam/walkbeam/internal/memory"
)

const (
	maxDigitBits = 11 // So that the counters stay in the first-level cache.
	fewKeys      = 48 // Below this, clearing the counters costs more than sorting by insertion.
)

// Sorter sorts keys that each carry a V, and keeps its scratch space between calls.
type Sorter[V any] struct {
	keys   []uint64
	values []V
}

// Sort orders keys, and values along with them unless it is nil. Equal keys keep their order.
func (s *Sorter[V]) Sort(keys []uint64, values []V) {
	if len(keys) < fewKeys {
		insertionSort(keys, values)
		return
	}
	var varying uint64
	for _, key := range keys {
		varying |= key ^ keys[0]
	}
	s.keys, s.values = memory.Resize(s.keys, len(keys)), memory.Resize(s.values, len(values))
	from, to, fromValues, toValues := keys, s.keys, values, s.values
	for varying != 0 {
		shift := bits.TrailingZeros64(varying)
		varying &^= (1<<maxDigitBits - 1) << shift
		scatter(to, from, toValues, fromValues, uint(shift))
		from, to, fromValues, toValues = to, from, toValues, fromValues
	}
	if &from[0] != &keys[0] {
		copy(keys, from)
		copy(values, fromValues)
	}
}

// scatter is one pass of a counting sort, on the digit that starts at bit shift.
func scatter[V any](to, from []uint64, toValues, fromValues []V, shift uint) {
	const mask = 1<<maxDigitBits - 1
	var next [mask + 1]int
	shift &= 63
	for _, key := range from {
		next[key>>shift&mask]++
	}
	start := 0
	for digit, count := range &next {
		next[digit], start = start, start+count
	}
	for i, key := range from {
		at := &next[key>>shift&mask]
		to[*at] = key
		if len(fromValues) > 0 {
			toValues[*at] = fromValues[i]
		}
		*at++
	}
}

func insertionSort[V any](keys []uint64, values []V) {
	for i := range keys {
		for j := i; j > 0 && keys[j] < keys[j-1]; j-- {
			keys[j], keys[j-1] = keys[j-1], keys[j]
			if values != nil {
				values[j], values[j-1] = values[j-1], values[j]
			}
		}
	}
}
