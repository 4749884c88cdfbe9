package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const tileRows = 4 // As in the Go twin.

// term adds to sum the term of a and b. held is what the sum will replace.
type term func(sum, a, b reg.VecVirtual, held operand.Mem, c constants)

// constants are the registers that terms need.
type constants struct{ sign, one reg.VecVirtual }

// sums emits the twins of sumsGo. Some add by multiplying with one, which gives the same bits, and
// leaves the adders to the subtraction on processors that have both kinds of unit.
func (s isa) sums(t tables) {
	s.sum("Products", t, func(sum, a, b reg.VecVirtual, _ operand.Mem, _ constants) { build.VFMADD231PS(a, b, sum) })
	s.sum("Squares", t, func(sum, a, b reg.VecVirtual, _ operand.Mem, _ constants) {
		gap := s.vector()
		build.VSUBPS(b, a, gap)
		build.VFMADD231PS(gap, gap, sum)
	})
	s.sum("Gaps", t, func(sum, a, b reg.VecVirtual, _ operand.Mem, c constants) {
		gap := s.vector()
		build.VSUBPS(b, a, gap)
		build.VANDNPS(gap, c.sign, gap)
		build.VFMADD231PS(gap, c.one, sum)
	})
	s.sum("Signs", t, func(sum, a, b reg.VecVirtual, held operand.Mem, c constants) {
		gap := s.vector()
		build.VSUBPS(held, b, gap)
		if s.bytes == 64 {
			const andThenOr = 0xea
			build.VPTERNLOGD(operand.Imm(andThenOr), c.one, c.sign, gap)
		} else {
			build.VANDPS(c.sign, gap, gap)
			build.VORPS(c.one, gap, gap)
		}
		build.VFMADD231PS(gap, a, sum)
	})
}

// sum emits one kernel for a kernel.Block. The outer loop is over columns, so that their part of B
// stays in the first-level cache while the rows pass.
func (s isa) sum(terms string, t tables, add term) {
	build.Implement("sum" + terms + s.name)
	build.Attributes(build.NOSPLIT)
	block := build.Dereference(build.Param("b"))
	bytes := func(field string) reg.Register {
		r := build.Load(block.Field(field), build.GP64())
		build.SHLQ(operand.Imm(2), r)
		return r
	}
	outStride, aStride, aStep, bStride := bytes("OutStride"), bytes("AStride"), bytes("AStep"), bytes("BStride")
	column, known := zero(), constants{s.load(t.sign), s.load(t.exp2[0])}
	atColumn := func(field string) reg.Register {
		r := build.Load(block.Field(field).Base(), build.GP64())
		build.LEAQ(operand.Mem{Base: r, Index: column, Scale: 4}, r)
		return r
	}

	for _, width := range s.tileWidths {
		name := func(part string) string { return fmt.Sprintf("%s%d", part, width) }
		build.Label(name("columns"))
		end := build.GP64()
		build.LEAQ(operand.Mem{Base: column, Disp: width * s.bytes / 4}, end)
		build.CMPQ(end, at(block.Field("Columns")))
		build.JG(operand.LabelRef(name("done")))
		out, row := atColumn("Out"), zero()

		build.Label(name("rows"))
		a := build.GP64()
		build.MOVQ(row, a)
		build.IMULQ(aStride, a)
		build.ADDQ(at(block.Field("A").Base()), a)
		outRows, aRows := tileOf(out, outStride), tileOf(a, aStride)
		b, depth := atColumn("B"), build.Load(block.Field("Depth"), build.GP64())
		sums := s.zeros(tileRows * width)

		build.Label(name("depth"))
		var line []reg.VecVirtual
		for c := range width {
			line = append(line, s.load(operand.Mem{Base: b, Disp: c * s.bytes}))
		}
		for i := range tileRows {
			value := s.broadcast(aRows[i])
			for c := range width {
				add(sums[i*width+c], value, line[c], outRows[i].Offset(c*s.bytes), known)
			}
		}
		build.ADDQ(aStep, a)
		build.ADDQ(aStep, aRows[2].Base)
		build.ADDQ(bStride, b)
		build.DECQ(depth)
		build.JNZ(operand.LabelRef(name("depth")))

		for i, sum := range sums {
			build.VMOVUPS(sum, outRows[i/width].Offset(i%width*s.bytes))
		}
		build.LEAQ(operand.Mem{Base: out, Index: outStride, Scale: tileRows}, out)
		build.ADDQ(imm(tileRows), row)
		build.CMPQ(row, at(block.Field("Rows")))
		build.JL(operand.LabelRef(name("rows")))
		build.ADDQ(imm(width*s.bytes/4), column)
		build.JMP(operand.LabelRef(name("columns")))
		build.Label(name("done"))
	}
	build.VZEROUPPER()
	build.RET()
}

// tileOf returns four rows from first on, by way of one more register for the third.
func tileOf(first, stride reg.Register) [tileRows]operand.Mem {
	third := build.GP64()
	build.LEAQ(operand.Mem{Base: first, Index: stride, Scale: 2}, third)
	return [tileRows]operand.Mem{
		{Base: first}, {Base: first, Index: stride, Scale: 1},
		{Base: third}, {Base: third, Index: stride, Scale: 1},
	}
}

// blend emits the twin of blendGo.
func (s isa) blend() {
	build.Implement("blend" + s.name)
	build.Attributes(build.NOSPLIT)
	base := func(name string) reg.Register { return build.Load(build.Param(name).Base(), build.GP64()) }
	dst, x, y, length := base("dst"), base("x"), base("y"), build.Load(build.Param("dst").Len(), build.GP64())
	a, b := s.broadcast(at(build.Param("a"))), s.broadcast(at(build.Param("b")))
	squares, i := s.zeros(lineBytes/s.bytes), zero()

	build.Label("line")
	for c, sum := range squares {
		cell := func(base reg.Register) operand.Mem {
			return operand.Mem{Base: base, Index: i, Scale: 4, Disp: c * s.bytes}
		}
		v := s.vector()
		build.VMULPS(cell(x), a, v)
		build.VFMADD231PS(cell(y), b, v)
		build.VMOVUPS(v, cell(dst))
		build.VFMADD231PS(v, v, sum)
	}
	build.ADDQ(imm(lineBytes/4), i)
	build.CMPQ(i, length)
	build.JL(operand.LabelRef("line"))

	for _, sum := range squares[1:] {
		build.VADDPS(sum, squares[0], squares[0])
	}
	s.storeTotal(squares[0], at(build.Return("squares")))
	build.VZEROUPPER()
	build.RET()
}

// soften emits the twin of softenGo.
func (s isa) soften(t tables) {
	build.Implement("soften" + s.name)
	build.Attributes(build.NOSPLIT)
	row := operand.Mem{Base: build.Load(build.Param("row").Base(), build.GP64())}
	left := build.Load(build.Param("row").Len(), build.GP64())
	level, sharpness := s.broadcast(at(build.Param("level"))), s.broadcast(at(build.Param("sharpness")))
	sums := s.zeros(2)
	loop := func(label string, squared bool) {
		build.Label(label)
		d, x := s.load(row), s.vector()
		if squared {
			build.VADDPS(t.leastSquare, d, d)
			build.VSQRTPS(d, d)
		}
		build.VSUBPS(d, level, x)
		build.VMULPS(sharpness, x, x)
		weight := s.exp(x, t)
		if build.VADDPS(weight, sums[0], sums[0]); squared {
			build.VDIVPS(d, weight, weight)
		}
		build.VADDPS(weight, sums[1], sums[1])
		build.VMOVUPS(weight, row)
		build.ADDQ(imm(s.bytes), row.Base)
		build.SUBQ(imm(s.bytes/4), left)
		build.JNZ(operand.LabelRef(label))
	}
	build.CMPB(at(build.Param("squared")), operand.Imm(0))
	build.JNE(operand.LabelRef("squared"))
	loop("plain", false)
	build.JMP(operand.LabelRef("done"))
	loop("squared", true)

	build.Label("done")
	s.storeTotal(sums[0], at(build.Return("total")))
	s.storeTotal(sums[1], at(build.Return("sum")))
	build.VZEROUPPER()
	build.RET()
}

// storeTotal stores the sum of the lanes of v, which it overwrites.
func (s isa) storeTotal(v reg.VecVirtual, to operand.Mem) {
	other := s.vector()
	if s.bytes == 64 {
		build.VEXTRACTF64X4(operand.Imm(1), v, other.AsY())
		build.VADDPS(other.AsY(), v.AsY(), v.AsY())
		build.VEXTRACTF32X4(operand.Imm(1), v.AsY(), other.AsX())
	} else {
		build.VEXTRACTF128(operand.Imm(1), v, other.AsX())
	}
	build.VADDPS(other.AsX(), v.AsX(), v.AsX())
	for _, order := range []uint64{0x4e, 0xb1} { // Swap halves, then neighbours.
		build.VPERMILPS(operand.Imm(order), v.AsX(), other.AsX())
		build.VADDPS(other.AsX(), v.AsX(), v.AsX())
	}
	build.VMOVSS(v.AsX(), to)
}
