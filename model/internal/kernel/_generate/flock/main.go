// Command flock writes the x86 kernels of package flock, for both vector widths.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layout of flock.Flock, in bytes.
const (
	rowBytes   = 4 * 256
	labelsAt   = 10 * rowBytes
	highestAt  = 2 * labelsAt
	patternsAt = highestAt + rowBytes
)

type vector = reg.VecVirtual

// isa is what differs between the instruction sets.
type isa struct {
	name   string
	bytes  int // In a vector register.
	vector func() vector
}

func (s isa) hasMasks() bool { return s.bytes == 64 }

func main() {
	build.ConstraintExpr("!purego")
	lanes := build.GLOBL("lanes", build.RODATA|build.NOPTR)
	for lane := range 16 {
		build.DATA(4*lane, operand.U32(lane))
	}
	for _, s := range []isa{{"AVX512", 64, build.ZMM}, {"AVX2", 32, build.YMM}} {
		s.step(lanes, false)
		s.step(lanes, true)
		s.label()
	}
	build.Generate()
}

// step emits the twin of stepGo or weightedStepGo.
func (s isa) step(lanes operand.Mem, weighted bool) {
	if weighted {
		build.TEXT("weightedStep"+s.name, build.NOSPLIT, "func(to, from, next *uint32, keep *int32, key, coinKey uint64)")
	} else {
		build.TEXT("step"+s.name, build.NOSPLIT, "func(to, from, next *uint32, key uint64)")
	}
	to, from, next := param("to"), param("from"), param("next")
	walkers, stride := s.load(lanes), s.constant(uint32(s.bytes/4))
	factors, low16 := [2]vector{s.constant(0x7feb352d), s.constant(0x846ca68b)}, s.constant(0xffff)
	key, coinKey := s.halves("key"), [2]vector{}
	var keep reg.Register
	if weighted {
		keep, coinKey = param("keep"), s.halves("coinKey")
	}
	s.eachVector(1, func(at reg.Register) {
		place, bits := s.load(operand.Mem{Base: from, Index: at, Scale: 1}), s.draw(walkers, key, factors)
		degree := s.vector()
		if s.hasMasks() {
			build.VPANDD(low16, place, degree)
		} else {
			build.VPAND(low16, place, degree)
		}
		// bits × degree >> 32, from the two halves of bits.
		arc := s.shiftRight(bits, 16)
		build.VPMULLD(degree, arc, arc)
		build.VPMULHUW(degree, bits, bits)
		build.VPADDD(bits, arc, arc)
		arc = s.shiftRight(arc, 16)
		build.VPADDD(s.shiftRight(place, 16), arc, arc)
		if weighted {
			kept := s.shiftRight(s.draw(walkers, coinKey, factors), 1)
			build.VPSUBD(s.gather(operand.Mem{Base: keep}, arc), kept, kept)
			build.VPADDD(arc, arc, arc)
			build.VPADDD(s.shiftRight(low16, 15), arc, arc) // Plus one.
			build.VPSUBD(s.shiftRight(kept, 31), arc, arc)
		}
		build.VMOVUPS(arc, operand.Mem{Base: to, Index: at, Scale: 1})
		build.VPADDD(stride, walkers, walkers)
	})
	follow(to, next)
	build.RET()
}

// follow replaces each index in a row with that entry of a table. On AMD's processors plain loads
// take a third of the time of a gather.
func follow(row, table reg.Register) {
	const unroll = 16
	end := build.GP64()
	build.LEAQ(operand.Mem{Base: row, Disp: rowBytes}, end)
	build.Label("follow")
	for i := range unroll {
		entry, at := build.GP64(), operand.Mem{Base: row, Disp: 4 * i}
		build.MOVLQZX(at, entry)
		build.MOVL(operand.Mem{Base: table, Index: entry, Scale: 4}, entry.As32())
		build.MOVL(entry.As32(), at)
	}
	build.ADDQ(operand.U32(4*unroll), row)
	build.CMPQ(row, end)
	build.JB(operand.LabelRef("follow"))
}

// draw emits the twin of the function of that name.
func (s isa) draw(walkers vector, key, factors [2]vector) vector {
	x := s.vector()
	build.VPADDD(key[0], walkers, x)
	s.xor(s.shiftRight(x, 16), x)
	build.VPMULLD(factors[0], x, x)
	s.xor(s.shiftRight(x, 15), x)
	s.xor(key[1], x)
	build.VPMULLD(factors[1], x, x)
	s.xor(s.shiftRight(x, 16), x)
	return x
}

// label emits the twin of labelGo.
func (s isa) label() {
	const unroll = 4 // Vectors that share one pass over the earlier positions.
	build.TEXT("label"+s.name, build.NOSPLIT, "func(f *uint32, position int, completions *uint32)")
	flock, offset := param("f"), param("position")
	// AVX2 sees eight completions. Only the last position needs more, and there all are one.
	completions, one := s.load(operand.Mem{Base: param("completions")}), s.constant(1)
	build.IMUL3Q(operand.U32(rowBytes), offset, offset)
	s.eachVector(unroll, func(at reg.Register) {
		first, earlier, current := build.GP64(), build.GP64(), build.GP64()
		build.LEAQ(operand.Mem{Base: flock, Index: at, Scale: 1}, first)
		build.LEAQ(operand.Mem{Base: first, Index: offset, Scale: 1}, current)
		build.MOVQ(first, earlier)
		field := func(row reg.Register, start, i int) operand.Mem {
			return operand.Mem{Base: row, Disp: start + i*s.bytes}
		}

		var places, labels [unroll]vector
		for i := range unroll {
			places[i], labels[i] = s.load(field(current, 0, i)), s.vector()
			build.VPADDD(field(first, highestAt, i), one, labels[i])
		}
		build.Label("earlier")
		for i := range unroll {
			s.takeIfEqual(places[i], field(earlier, 0, i), field(earlier, labelsAt, i), labels[i])
		}
		build.ADDQ(operand.U32(rowBytes), earlier)
		build.CMPQ(earlier, current)
		build.JB(operand.LabelRef("earlier"))

		for i, label := range labels {
			highest, skipped := s.load(field(first, highestAt, i)), s.vector()
			build.VPERMD(completions, highest, skipped)
			build.VPMULLD(label, skipped, skipped)
			build.VPADDD(field(first, patternsAt, i), skipped, skipped)
			build.VPMAXUD(label, highest, highest)
			build.VMOVUPS(label, field(current, labelsAt, i))
			build.VMOVUPS(skipped, field(first, patternsAt, i))
			build.VMOVUPS(highest, field(first, highestAt, i))
		}
	})
	build.RET()
}

// eachVector emits a loop over the bytes of a row, count vectors at a time.
func (s isa) eachVector(count int, body func(at reg.Register)) {
	at := build.GP64()
	build.XORQ(at, at)
	build.Label("walkers")
	body(at)
	build.ADDQ(operand.U32(count*s.bytes), at)
	build.CMPQ(at, operand.U32(rowBytes))
	build.JB(operand.LabelRef("walkers"))
	build.VZEROUPPER()
}

// takeIfEqual sets the lanes of to in which a equals b to those of from.
func (s isa) takeIfEqual(a vector, b, from operand.Mem, to vector) {
	if s.hasMasks() {
		equal := build.K()
		build.VPCMPEQD(b, a, equal)
		build.VMOVDQU32(from, equal, to)
		return
	}
	equal := s.vector()
	build.VPCMPEQD(b, a, equal)
	build.VBLENDVPS(equal, from, to, to)
}

func (s isa) gather(table operand.Mem, indexes vector) vector {
	values := s.vector()
	s.xor(values, values)
	if s.hasMasks() {
		all := build.K()
		build.KXNORW(reg.K0, reg.K0, all)
		build.VPGATHERDD(table.Idx(indexes, 4), all, values)
		return values
	}
	all := s.vector()
	build.VPCMPEQD(all, all, all)
	build.VPGATHERDD(all, table.Idx(indexes, 4), values)
	return values
}

func (s isa) xor(x, into vector) {
	if s.hasMasks() {
		build.VPXORD(x, into, into)
	} else {
		build.VPXOR(x, into, into)
	}
}

func (s isa) shiftRight(x vector, bits uint8) vector {
	shifted := s.vector()
	build.VPSRLD(operand.U8(bits), x, shifted)
	return shifted
}

func (s isa) load(from operand.Mem) vector {
	v := s.vector()
	build.VMOVUPS(from, v)
	return v
}

func (s isa) constant(value uint32) vector {
	r := build.GP32()
	build.MOVL(operand.U32(value), r)
	return s.broadcast(r)
}

func (s isa) broadcast(r reg.Register) vector {
	x, v := build.XMM(), s.vector()
	build.VMOVD(r, x)
	build.VPBROADCASTD(x, v)
	return v
}

// halves broadcasts the low and the high half of a 64-bit argument.
func (s isa) halves(name string) [2]vector {
	r := build.GP64()
	build.Load(build.Param(name), r)
	low := s.broadcast(r.As32())
	build.SHRQ(operand.U8(32), r)
	return [2]vector{low, s.broadcast(r.As32())}
}

func param(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }
