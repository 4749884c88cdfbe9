package ids

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/internal/random"
)

// ErrTooMany reports more than [MaxNodes] distinct ids.
var ErrTooMany = fmt.Errorf("more than %d distinct ids, which is the limit", MaxNodes)

// Absent is the number that [Index.Find] gives an id that the index does not hold.
const Absent = -1

// block is how many ids are looked up side by side, so that their cache misses overlap.
const block = 256

// Index numbers distinct ids in the order that they are added. Go's map would wait for each cache
// miss in turn, and that wait is most of the time it takes to read a graph.
type Index struct {
	ids   Column
	slots []slot // Open addressing, at most half full.
	salt  uint64
	seed  maphash.Seed
}

type slot struct {
	hash uint64 // For an integer this is one to one, and so as good as the id.
	rank uint32 // The id's number plus one; zero in an empty slot.
}

// NewIndex returns an empty index for ids of type t.
func NewIndex(t Type) *Index {
	x := &Index{slots: make([]slot, 4*block), salt: rand.Uint64(), seed: maphash.MakeSeed()}
	x.ids.Reset(t)
	return x
}

// IndexOf returns an index that numbers distinct ids by their positions in c.
func IndexOf(c Column) (*Index, error) {
	x := NewIndex(c.Type())
	return x, x.Add(c, make([]int32, c.Len()))
}

// Len returns the number of ids.
func (x *Index) Len() int { return x.ids.Len() }

// IDs returns the ids in the order of their numbers.
func (x *Index) IDs() Column { return x.ids }

// Add sets numbers[i] to the number of id i of c, which is the next free one if the id is new.
func (x *Index) Add(c Column, numbers []int32) error { return x.lookUp(c, numbers, true) }

// Find is like Add, but gives new ids the number [Absent]. Calls may overlap each other.
func (x *Index) Find(c Column, numbers []int32) {
	_ = x.lookUp(c, numbers, false) // Only adding can fail.
}

func (x *Index) lookUp(c Column, numbers []int32, add bool) error {
	var hashes [block]uint64
	if x.ids.Type() == String {
		c = c.AsStrings()
	}
	for from := 0; from < c.Len(); from += block {
		part := c.Slice(from, min(from+block, c.Len()))
		found := numbers[from:][:part.Len()]
		if add && 2*(x.ids.Len()+block) > len(x.slots) {
			x.grow()
		}
		x.hash(&part, hashes[:len(found)])
		x.guess(&part, hashes[:len(found)], found)
		for i, number := range found {
			if number != Absent {
				continue
			}
			s := x.probe(&part, i, hashes[i])
			if s.rank == 0 && add {
				if x.ids.Len() == MaxNodes {
					return ErrTooMany
				}
				x.ids.Append(part.Slice(i, i+1))
				*s = slot{hashes[i], uint32(x.ids.Len())}
			}
			found[i] = int32(s.rank) - 1
		}
	}
	return nil
}

func (x *Index) hash(c *Column, hashes []uint64) {
	if c.Type() == String {
		for i := range hashes {
			hashes[i] = maphash.Bytes(x.seed, c.At(i))
		}
		return
	}
	for i, id := range c.Ints {
		hashes[i] = random.Mix(uint64(id) ^ x.salt)
	}
}

// guess finds the ids that lie in their first slot, and marks the others Absent. Each loop asks
// ahead for all the memory that the next one reads.
func (x *Index) guess(c *Column, hashes []uint64, numbers []int32) {
	var places [block]int64
	shift, wanted := x.shift(), places[:len(hashes)]
	for i, hash := range hashes {
		wanted[i] = int64(hash >> shift)
	}
	kernel.Fetch(x.slots, wanted)
	for i, hash := range hashes {
		s := x.slots[wanted[i]]
		if s.hash != hash {
			s.rank = 0
		}
		numbers[i] = int32(s.rank) - 1
	}
	if c.Type() == Int64 || x.ids.Len() == 0 {
		return
	}
	for i, number := range numbers {
		wanted[i] = int64(max(number, 0))
	}
	kernel.Fetch(x.ids.Offsets, wanted)
	for i, number := range wanted {
		wanted[i] = x.ids.Offsets[number]
	}
	kernel.Fetch(x.ids.Bytes, wanted)
	for i, number := range numbers {
		if number != Absent && !bytes.Equal(x.ids.At(int(number)), c.At(i)) {
			numbers[i] = Absent
		}
	}
}

// probe returns the slot that holds id i of c, or the empty one where it belongs.
func (x *Index) probe(c *Column, i int, hash uint64) *slot {
	for at := int(hash >> x.shift()); ; at = (at + 1) & (len(x.slots) - 1) {
		s := &x.slots[at]
		if s.rank == 0 || s.hash == hash && (c.Type() == Int64 || bytes.Equal(x.ids.At(int(s.rank-1)), c.At(i))) {
			return s
		}
	}
}

// shift turns a hash into a slot. Using the top bits lets grow write its new table front to back.
func (x *Index) shift() uint { return uint(bits.LeadingZeros64(uint64(len(x.slots)-1))) & 63 }

func (x *Index) grow() {
	old := x.slots
	x.slots = memory.Make[slot](2 * len(old))
	for _, s := range old {
		if s.rank != 0 {
			at := int(s.hash >> x.shift())
			for x.slots[at].rank != 0 {
				at = (at + 1) & (len(x.slots) - 1)
			}
			x.slots[at] = s
		}
	}
}
