package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// combine emits the twin of combineGo.
func (s isa) combine() {
	build.Implement("combine" + s.name)
	build.Attributes(build.NOSPLIT)
	dst := build.Load(build.Param("dst").Base(), build.GP64())
	left := build.Load(build.Param("dst").Len(), build.GP64())
	rows := build.Load(build.Param("rows").Base(), build.GP64())
	stride := build.Load(build.Param("stride"), build.GP64())
	picks := build.Load(build.Param("picks").Base(), build.GP64())
	count := build.Load(build.Param("picks").Len(), build.GP64())
	weights := build.Load(build.Param("weights").Base(), build.GP64())
	build.SHLQ(operand.Imm(2), left)
	build.SHLQ(operand.Imm(2), stride)

	for width := 8; width*s.bytes >= lineBytes; width /= 2 {
		name := func(part string) string { return fmt.Sprintf("%s%d", part, width) }
		build.Label(name("columns"))
		build.CMPQ(left, imm(width*s.bytes))
		build.JL(operand.LabelRef(name("done")))
		sums, k := s.zeros(width), zero()

		build.Label(name("pick"))
		row := rowOffset(operand.Mem{Base: picks, Index: k, Scale: 4}, stride)
		build.ADDQ(rows, row)
		weight := s.broadcast(operand.Mem{Base: weights, Index: k, Scale: 4})
		for i, sum := range sums {
			build.VFMADD231PS(operand.Mem{Base: row, Disp: i * s.bytes}, weight, sum)
		}
		build.INCQ(k)
		build.CMPQ(k, count)
		build.JL(operand.LabelRef(name("pick")))

		for i, sum := range sums {
			build.VMOVUPS(sum, operand.Mem{Base: dst, Disp: i * s.bytes})
		}
		build.ADDQ(imm(width*s.bytes), dst)
		build.ADDQ(imm(width*s.bytes), rows)
		build.SUBQ(imm(width*s.bytes), left)
		build.JMP(operand.LabelRef(name("columns")))
		build.Label(name("done"))
	}
	build.VZEROUPPER()
	build.RET()
}
