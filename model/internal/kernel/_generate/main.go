// Command generate writes the x86 kernels. One routine emits each kernel for both vector widths.
package main

import (
	"log"
	"os"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	group     = 4  // kernel.Group.
	lineBytes = 64 // kernel.Align, in bytes.
)

// isa is what differs between the instruction sets.
type isa struct {
	name      string
	bytes     int // In a vector register.
	registers int // For vectors.
	vector    func() reg.VecVirtual

	// updateWidths lists how many vectors of a row the update loop takes at once, widest first.
	// Each needs five registers, and can use four more.
	updateWidths []int

	// tileWidths is the same for a block's tiles.
	tileWidths []int
}

func main() {
	build.ConstraintExpr("!purego")
	// The kernels' signatures and types come from the package above, which is in another module.
	if err := os.Chdir(".."); err != nil {
		log.Fatal(err)
	}
	build.Package(".")
	tables := declareTables()
	for _, set := range []isa{
		{"AVX512", 64, 32, build.ZMM, []int{3, 2, 1}, []int{4, 2, 1}},
		{"AVX2", 32, 16, build.YMM, []int{2}, []int{2}},
	} {
		set.step(tables)
		set.combine()
		set.sums(tables)
		set.blend()
		set.soften(tables)
	}
	fetches()
	build.Generate()
}

// zeros returns n cleared vector registers.
func (s isa) zeros(n int) []reg.VecVirtual {
	vectors := make([]reg.VecVirtual, n)
	for i := range vectors {
		vectors[i] = s.vector()
		build.VXORPS(vectors[i], vectors[i], vectors[i])
	}
	return vectors
}

func (s isa) load(from operand.Mem) reg.VecVirtual {
	v := s.vector()
	build.VMOVUPS(from, v)
	return v
}

func (s isa) broadcast(from operand.Mem) reg.VecVirtual {
	v := s.vector()
	build.VBROADCASTSS(from, v)
	return v
}

// rowOffset returns the byte offset of the row whose number is at number.
func rowOffset(number operand.Mem, strideBytes operand.Op) reg.Register {
	offset := build.GP64()
	build.MOVLQSX(number, offset)
	build.IMULQ(strideBytes, offset)
	return offset
}

func zero() reg.Register {
	r := build.GP64()
	build.XORQ(r, r)
	return r
}

func imm(n int) operand.Constant { return operand.U32(uint32(n)) }
