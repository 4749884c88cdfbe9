package classify

import (
	"math/bits"

	"github.com/walkbeam/walkbeam/model/matrix"
)

// Splits are drawn as NumPy and scikit-learn draw them. On a small data set the choice of split moves a
// score more than the vectors do, and this way a score can be set beside that of a Python script.

// shuffle is Fisher and Yates's shuffle, drawing by masked rejection.
func shuffle[T any](values []T, next func() uint32) {
	for i := len(values) - 1; i > 0; i-- {
		j, mask := i+1, uint32(1)<<bits.Len(uint(i))-1
		for j > i {
			j = int(next() & mask)
		}
		values[i], values[j] = values[j], values[i]
	}
}

// permutation equals numpy.random.default_rng(seed).permutation(n).
func permutation(seed uint64, n int) []int32 {
	order := matrix.Every(n)
	shuffle(order, newPCG(seed).uint32)
	return order
}

// pcg is the generator PCG XSL RR 128/64 (O'Neill, 2014). Its numbers have their high word first.
type pcg struct {
	state, increment [2]uint64
	spare            []uint32
}

func newPCG(seed uint64) *pcg {
	words := expandSeed(seed)
	p := &pcg{increment: [2]uint64{words[2]<<1 | words[3]>>63, words[3]<<1 | 1}}
	p.state = add128(p.increment, [2]uint64(words[:2]))
	p.step()
	return p
}

func add128(a, b [2]uint64) [2]uint64 {
	low, carry := bits.Add64(a[1], b[1], 0)
	return [2]uint64{a[0] + b[0] + carry, low}
}

func (p *pcg) step() {
	const factorHigh, factorLow = 0x2360ed051fc65da4, 0x4385df649fccf645
	high, low := bits.Mul64(p.state[1], factorLow)
	p.state = add128([2]uint64{high + p.state[0]*factorLow + p.state[1]*factorHigh, low}, p.increment)
}

func (p *pcg) uint32() (next uint32) {
	if len(p.spare) == 0 {
		p.step()
		word := bits.RotateLeft64(p.state[0]^p.state[1], -int(p.state[0]>>58))
		p.spare = []uint32{uint32(word), uint32(word >> 32)}
	}
	next, p.spare = p.spare[0], p.spare[1:]
	return next
}

// expandSeed is O'Neill's seed sequence, with the constants that she gives.
func expandSeed(seed uint64) (words [4]uint64) {
	fold := func(x uint32) uint32 { return x ^ x>>16 }
	hasher := func(key, factor uint32) func(uint32) uint32 {
		return func(x uint32) uint32 {
			x, key = x^key, key*factor
			return fold(x * key)
		}
	}
	in, out := hasher(0x43b0d7e5, 0x931e8875), hasher(0x8b51f9dd, 0x58f38ded)
	pool := [4]uint32{in(uint32(seed)), in(uint32(seed >> 32)), in(0), in(0)}
	for from := range pool {
		for to := range pool {
			if to != from {
				pool[to] = fold(0xca01f9dd*pool[to] - 0x4973f715*in(pool[from]))
			}
		}
	}
	for i := range 2 * len(words) {
		words[i/2] |= uint64(out(pool[i%len(pool)])) << (i % 2 * 32)
	}
	return words
}
