// Package random is a counter-based generator: a stream follows from its keys alone, so a result
// never depends on which thread drew it, or when.
package random

import "math/bits"

// Purpose keeps apart the streams that one seed gives.
type Purpose uint64

// The purposes. Their values are part of what a seed means: add new ones at the end.
const (
	StartOrder Purpose = iota + 1
	Walk
	InitialVector
	Lane
	Order
	TripleOrder
	Validation
	Revisit
)

// The purposes of whole graphs. No job has both one of these and the purpose above with its value.
const (
	AnonymousWalk Purpose = iota + Lane + 1
	WholeGraph
)

// Stream is Wang Yi's wyrand: a counter, scrambled by one wide multiplication.
type Stream uint64

// New returns stream number index of a purpose.
func New(seed uint64, purpose Purpose, index uint64) Stream {
	return Stream(Mix(Mix(Mix(seed)+uint64(purpose)) + index))
}

// Uint64 returns the next 64 random bits.
func (s *Stream) Uint64() uint64 {
	*s += 0xa0761d6478bd642f
	high, low := bits.Mul64(uint64(*s), uint64(*s)^0xe7037ed1a0b428db)
	return high ^ low
}

// Below returns a number from 0 to n-1.
func (s *Stream) Below(n int) int {
	high, _ := bits.Mul64(s.Uint64(), uint64(n))
	return int(high)
}

// Float64 returns a number that is at least 0 and below 1.
func (s *Stream) Float64() float64 { return float64(int64(s.Uint64()>>11)) * 0x1p-53 }

// Fill sets each of values to a number between -spread and spread.
func (s *Stream) Fill(values []float32, spread float32) {
	for i := range values {
		values[i] = float32(int32(s.Uint64())) * 0x1p-31 * spread
	}
}

// Mix scrambles x one to one. It is SplitMix64's output function (Steele, Lea and Flood, 2014).
func Mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Shuffled returns element i of the permutation of 0 to n-1 that s stands for, with no table: a
// Feistel network over the next power of four, repeated until it lands below n.
func (s Stream) Shuffled(i, n int) int {
	half := (bits.Len(uint(n-1)) + 1) / 2
	mask := uint64(1)<<half - 1
	for x := uint64(i); ; {
		left, right := x>>half, x&mask
		for round := range uint64(4) {
			left, right = right, left^Mix(uint64(s)+round<<32+right)&mask
		}
		if x = left<<half | right; x < uint64(n) {
			return int(x)
		}
	}
}
