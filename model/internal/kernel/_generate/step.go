package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	vectorBytes = 8         // Of a kernel.Vector.
	pairBytes   = 4 * group // Of one target's weights or gradients.
)

// window reaches the fields of the kernel.Window argument.
type window struct {
	fields gotypes.Component
	stride reg.Register // In bytes.
}

// at returns where a field lies, or for a slice its pointer.
func at(field gotypes.Component) operand.Mem {
	resolved, err := field.Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

func (w window) base(slice string) operand.Mem   { return at(w.fields.Field(slice).Base()) }
func (w window) length(slice string) operand.Mem { return at(w.fields.Field(slice).Len()) }

func (w window) centre(i int) operand.Mem {
	return at(w.fields.Field("Centres").Index(i).Field("Row"))
}

// row returns the address of the row whose number is at number.
func (w window) row(number operand.Mem) reg.Register {
	address := rowOffset(number, w.stride)
	build.ADDQ(w.base("Rows"), address)
	return address
}

// element returns the address of element j of a slice whose elements have the given size.
func (w window) element(slice string, j reg.Register, size int) operand.Mem {
	address := build.GP64()
	build.IMUL3Q(imm(size), j, address)
	build.ADDQ(w.base(slice), address)
	return operand.Mem{Base: address}
}

// step emits the twin of stepGo.
func (s isa) step(t tables) {
	build.Implement("step" + s.name)
	build.Attributes(build.NOSPLIT)
	w := window{fields: build.Dereference(build.Param("w"))}
	w.stride = build.Load(w.fields.Field("Stride"), build.GP64())
	build.SHLQ(operand.Imm(2), w.stride)
	s.score(w, t)
	s.differentiate(w, t)
	s.update(w)
	build.VZEROUPPER()
	build.RET()
}

// score fills Gradients with the dot products, one vector of pairs at a time.
func (s isa) score(w window, t tables) {
	var centres []reg.Register
	for i := range group {
		centres = append(centres, w.row(w.centre(i)))
	}
	j, batch := zero(), s.bytes/pairBytes

	build.Label("score")
	var targets []reg.Register
	list := w.element("Targets", j, vectorBytes)
	for k := range batch {
		targets = append(targets, w.row(list.Offset(k*vectorBytes)))
	}
	dots, column := s.zeros(batch*group), zero()

	build.Label("dot")
	for offset := 0; offset < lineBytes; offset += s.bytes {
		cell := func(row reg.Register) reg.VecVirtual {
			return s.load(operand.Mem{Base: row, Index: column, Scale: 1, Disp: offset})
		}
		var v []reg.VecVirtual
		for _, target := range targets {
			v = append(v, cell(target))
		}
		for i, centre := range centres {
			u := cell(centre)
			for k := range targets {
				build.VFMADD231PS(u, v[k], dots[k*group+i])
			}
		}
	}
	build.ADDQ(imm(lineBytes), column)
	build.CMPQ(column, w.stride)
	build.JL(operand.LabelRef("dot"))

	build.VMOVUPS(s.sumEach(dots), w.element("Gradients", j, pairBytes))
	build.ADDQ(imm(batch), j)
	build.CMPQ(j, w.length("Targets"))
	build.JL(operand.LabelRef("score"))
}

// differentiate turns the dot products into gradients. Its long chain of instructions has a loop of
// its own, where the processor can overlap the turns.
func (s isa) differentiate(w window, t tables) {
	j, batch := zero(), s.bytes/pairBytes
	centreScales, rate := s.spreadScales(w.centre(0), group, t.centreScales), s.broadcast(at(w.fields.Field("Rate")))

	build.Label("differentiate")
	gradients := w.element("Gradients", j, pairBytes)
	margin, scale := s.load(gradients), s.spreadScales(w.element("Targets", j, vectorBytes), batch, t.targetScale)
	build.VMULPS(centreScales, scale, scale)
	weight, sign := s.load(w.element("Weights", j, pairBytes)), s.vector()
	build.VANDPS(t.sign, weight, sign)
	build.VXORPS(scale, sign, sign)
	build.VMULPS(sign, margin, margin)
	build.VMULPS(rate, scale, scale)
	build.VMULPS(scale, weight, weight)
	build.VDIVPS(s.onePlusExp(margin, t), weight, weight)
	build.VMOVUPS(weight, gradients)

	build.ADDQ(imm(batch), j)
	build.CMPQ(j, w.length("Targets"))
	build.JL(operand.LabelRef("differentiate"))
}

// spreadScales loads count kernel.Vectors and permutes their scales by order.
func (s isa) spreadScales(from operand.Mem, count int, order operand.Mem) reg.VecVirtual {
	v := s.vector()
	if count*vectorBytes == 16 {
		build.VMOVUPS(from, v.AsX())
	} else {
		build.VMOVUPS(from, v.AsY())
	}
	build.VPERMPS(v, s.load(order), v)
	return v
}

// sumEach returns a vector whose lane i is the sum of the lanes of vectors[i].
func (s isa) sumEach(vectors []reg.VecVirtual) reg.VecVirtual {
	type shuffle func(operands ...operand.Op)
	with := func(instruction shuffle, order uint64) shuffle {
		return func(operands ...operand.Op) {
			instruction(append([]operand.Op{operand.Imm(order)}, operands...)...)
		}
	}
	levels := [][2]shuffle{{build.VUNPCKLPS, build.VUNPCKHPS}, {build.VUNPCKLPD, build.VUNPCKHPD}}
	if s.bytes == 64 {
		quarters := [2]shuffle{with(build.VSHUFF32X4, 0x88), with(build.VSHUFF32X4, 0xdd)}
		levels = append(levels, quarters, quarters)
	} else {
		halves := func(o ...operand.Op) { build.VPERM2F128(o[0], o[1], o[2], o[3]) }
		levels = append(levels, [2]shuffle{with(halves, 0x20), with(halves, 0x31)})
	}
	for _, level := range levels {
		var halved []reg.VecVirtual
		for i := 0; i < len(vectors); i += 2 {
			a, b, low := vectors[i], vectors[i+1], s.vector()
			level[0](b, a, low)
			level[1](b, a, a)
			build.VADDPS(low, a, a)
			halved = append(halved, a)
		}
		vectors = halved
	}
	return vectors[0]
}

// update moves the rows a few columns at a time. The centres' moves stay in registers, and so do as many
// of their columns as there is room for.
func (s isa) update(w window) {
	columns := build.Load(w.fields.Field("Rows").Base(), build.GP64())
	left := build.GP64()
	build.MOVQ(w.stride, left)

	for _, width := range s.updateWidths {
		name := func(part string) string { return fmt.Sprintf("%s%d", part, width) }
		cells := func(number operand.Mem) (cells []operand.Mem) {
			row := rowOffset(number, w.stride)
			build.ADDQ(columns, row)
			for c := range width {
				cells = append(cells, operand.Mem{Base: row, Disp: c * s.bytes})
			}
			return cells
		}

		build.Label(name("columns"))
		build.CMPQ(left, imm(width*s.bytes))
		build.JL(operand.LabelRef(name("done")))
		var u [group][]operand.Op
		var moves [group][]reg.VecVirtual
		room := s.registers - group*width - width - group
		for i := range group {
			moves[i] = s.zeros(width)
			for _, cell := range cells(w.centre(i)) {
				if room--; room >= 0 {
					u[i] = append(u[i], s.load(cell))
				} else {
					u[i] = append(u[i], cell)
				}
			}
		}
		j, gradients := zero(), build.Load(w.fields.Field("Gradients").Base(), build.GP64())
		targets := build.Load(w.fields.Field("Targets").Base(), build.GP64())
		ahead := build.Load(w.fields.Field("Ahead").Base(), build.GP64())

		build.Label(name("target"))
		build.CMPQ(j, w.length("Ahead"))
		build.JGE(operand.LabelRef(name("fetched")))
		prefetchToWrite(cells(operand.Mem{Base: ahead, Index: j, Scale: 4})[0].Base, max(1, width*s.bytes/lineBytes))
		build.Label(name("fetched"))
		target := cells(operand.Mem{Base: targets, Index: j, Scale: vectorBytes})
		var v []reg.VecVirtual
		for _, cell := range target {
			v = append(v, s.load(cell))
		}
		var g [group]reg.VecVirtual
		for i := range group {
			g[i] = s.broadcast(operand.Mem{Base: gradients, Disp: 4 * i})
			for c := range width {
				build.VFMADD231PS(g[i], v[c], moves[i][c])
			}
		}
		for i := range group {
			for c := range width {
				build.VFMADD231PS(u[i][c], g[i], v[c])
			}
		}
		for c := range width {
			build.VMOVUPS(v[c], target[c])
		}
		build.ADDQ(imm(pairBytes), gradients)
		build.INCQ(j)
		build.CMPQ(j, w.length("Targets"))
		build.JL(operand.LabelRef(name("target")))

		// Two centres may be the same row, so each adds to what is in memory.
		for i := range group {
			for c, cell := range cells(w.centre(i)) {
				build.VADDPS(cell, moves[i][c], moves[i][c])
				build.VMOVUPS(moves[i][c], cell)
			}
		}
		build.ADDQ(imm(width*s.bytes), columns)
		build.SUBQ(imm(width*s.bytes), left)
		build.JMP(operand.LabelRef(name("columns")))
		build.Label(name("done"))
	}
}
