package ids

import (
	"encoding/binary"

	"github.com/walkbeam/walkbeam/model/internal/radix"
)

// Ascending returns the positions of distinct ids in ascending order: by value for integers, and
// byte by byte for strings.
func (c *Column) Ascending() []int32 {
	order, keys := make([]int32, c.Len()), make([]uint64, c.Len())
	for i := range order {
		order[i] = int32(i)
	}
	var sorter radix.Sorter[int32]
	if c.Type() == Int64 {
		for i, id := range c.Ints {
			keys[i] = uint64(id) ^ 1<<63
		}
		sorter.Sort(keys, order)
		return order
	}

	// Strings are sorted on their first bytes, then each run of ties on its next bytes.
	type run struct{ from, to, depth int }
	for pending := []run{{0, len(order), 0}}; len(pending) > 0; {
		r := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for i := r.from; i < r.to; i++ {
			keys[i] = prefixKey(c.At(int(order[i]))[r.depth:])
		}
		sorter.Sort(keys[r.from:r.to], order[r.from:r.to])
		for from, to := r.from, r.from; from < r.to; from = to {
			for to < r.to && keys[to] == keys[from] {
				to++
			}
			if to-from > 1 {
				pending = append(pending, run{from, to, r.depth + prefixBytes})
			}
		}
	}
	return order
}

const prefixBytes = 7

// prefixKey packs the first bytes of text and their count, which tells an end from a zero byte.
func prefixKey(text []byte) uint64 {
	var key [8]byte
	key[prefixBytes] = byte(copy(key[:prefixBytes], text))
	return binary.BigEndian.Uint64(key[:])
}
