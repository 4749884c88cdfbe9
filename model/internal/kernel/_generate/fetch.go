package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// prefetchToWrite emits PREFETCHW for the lines from address on. Go's assembler does not know the
// instruction, so it is spelled out, for one fixed register.
func prefetchToWrite(address reg.Register, lines int) {
	build.MOVQ(address, reg.RAX)
	for line := range lines {
		raw := func(directive string, value operand.Op) {
			build.Instruction(&ir.Instruction{Opcode: directive, Operands: []operand.Op{value}, Inputs: []operand.Op{reg.RAX}})
		}
		raw("WORD", operand.U16(0x0d0f))
		raw("BYTE", operand.U8(0x88))
		raw("LONG", imm(line*lineBytes))
	}
}

// fetchRows emits a function that prefetches whole rows.
func fetchRows(name string, prefetch func(address reg.Register)) {
	build.Implement(name)
	build.Attributes(build.NOSPLIT)
	rows := build.Load(build.Param("rows").Base(), build.GP64())
	stride := build.Load(build.Param("stride"), build.GP64())
	picks := build.Load(build.Param("picks").Base(), build.GP64())
	build.SHLQ(operand.Imm(2), stride)
	count := build.Load(build.Param("picks").Len(), build.GP64())
	countDown("row", count, func() {
		line, end := rowOffset(operand.Mem{Base: picks}, stride), build.GP64()
		build.ADDQ(rows, line)
		build.LEAQ(operand.Mem{Base: line, Index: stride, Scale: 1}, end)
		build.Label("line")
		prefetch(line)
		build.ADDQ(imm(lineBytes), line)
		build.CMPQ(line, end)
		build.JB(operand.LabelRef("line"))
		build.ADDQ(imm(4), picks)
	})
	build.RET()
}

// fetchElements emits a function that prefetches elements of an array.
func fetchElements() {
	build.Implement("fetchElements")
	build.Attributes(build.NOSPLIT)
	base := build.GP64()
	build.MOVQ(at(build.Param("base")), base)
	size := build.Load(build.Param("size"), build.GP64())
	indexes := build.Load(build.Param("indexes").Base(), build.GP64())
	count := build.Load(build.Param("indexes").Len(), build.GP64())
	countDown("element", count, func() {
		offset := build.GP64()
		build.MOVQ(operand.Mem{Base: indexes}, offset)
		build.IMULQ(size, offset)
		build.PREFETCHT0(operand.Mem{Base: base, Index: offset, Scale: 1})
		build.ADDQ(imm(8), indexes)
	})
	build.RET()
}

// countDown emits a loop that runs body count times, which may be none.
func countDown(label string, count reg.Register, body func()) {
	build.JMP(operand.LabelRef(label + "Next"))
	build.Label(label)
	body()
	build.Label(label + "Next")
	build.DECQ(count)
	build.JGE(operand.LabelRef(label))
}

func fetches() {
	fetchRows("FetchRows", func(address reg.Register) { build.PREFETCHT0(operand.Mem{Base: address}) })
	fetchRows("ClaimRows", func(address reg.Register) { prefetchToWrite(address, 1) })
	fetchElements()
}
