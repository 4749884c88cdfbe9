package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// As in the Go twins.
const (
	maxMargin   = 20
	leastSquare = 1e-6
)

// tables are constants in memory, each a whole vector wide.
type tables struct {
	sign, low, high, log2e    operand.Mem
	leastSquare               operand.Mem
	exp2                      []operand.Mem // Taylor coefficients of 2^f, the constant first.
	centreScales, targetScale operand.Mem   // Permutations that line scales up with scores.
}

func declareTables() tables {
	table := func(name string, value func(lane int) uint32) operand.Mem {
		at := build.GLOBL(name, build.RODATA|build.NOPTR)
		for lane := 0; lane < 16; lane += 2 {
			build.DATA(4*lane, operand.U64(uint64(value(lane+1))<<32|uint64(value(lane))))
		}
		return at
	}
	constant := func(name string, x float64) operand.Mem {
		return table(name, func(int) uint32 { return math.Float32bits(float32(x)) })
	}
	t := tables{
		sign:         constant("sign", math.Copysign(0, -1)),
		low:          constant("low", -maxMargin),
		high:         constant("high", maxMargin),
		log2e:        constant("log2e", math.Log2E),
		leastSquare:  constant("leastSquare", leastSquare),
		centreScales: table("centreScales", func(lane int) uint32 { return uint32(lane%group*2 + 1) }),
		targetScale:  table("targetScale", func(lane int) uint32 { return uint32(lane/group*2 + 1) }),
	}
	// Degree five is within 3e-6 for |f| <= 1/2.
	for k, coefficient := 0, 1.0; k <= 5; k++ {
		t.exp2 = append(t.exp2, constant("exp2_"+string(rune('0'+k)), coefficient))
		coefficient *= math.Ln2 / float64(k+1)
	}
	return t
}

// onePlusExp returns 1 + e^x. It overwrites x.
func (s isa) onePlusExp(x reg.VecVirtual, t tables) reg.VecVirtual {
	power := s.exp(x, t)
	build.VADDPS(t.exp2[0], power, power)
	return power
}

// exp returns e^x, as 2^f · 2^n for a whole number n. It overwrites x.
func (s isa) exp(x reg.VecVirtual, t tables) reg.VecVirtual {
	// The maximum and minimum pass a NaN on only from their first operand.
	build.VMAXPS(x, s.load(t.low), x)
	build.VMINPS(x, s.load(t.high), x)
	build.VMULPS(t.log2e, x, x)
	n, rounded := s.vector(), s.vector()
	build.VCVTPS2DQ(x, n)
	build.VCVTDQ2PS(n, rounded)
	build.VSUBPS(rounded, x, x)

	power := s.load(t.exp2[len(t.exp2)-1])
	for k := len(t.exp2) - 2; k >= 0; k-- {
		build.VFMADD213PS(t.exp2[k], x, power)
	}
	const mantissaBits = 23
	build.VPSLLD(operand.Imm(mantissaBits), n, n)
	build.VPADDD(n, power, power)
	return power
}
