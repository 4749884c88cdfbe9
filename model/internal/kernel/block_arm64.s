//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "neon.h"

// A tile is four rows of one cache line, summed in V16 to V31. V0 to V3 hold a line of B, and V4 a
// value of A. Each term adds to one row, whose sums are the registers from n on, also given by
// name, and whose place in Out is at out.
#define PRODUCT(n, a, b, c, d, out) DOT4(V4, a, b, c, d)

#define SQUARE(n, a, b, c, d, out) \
	FSUB4(0, 4, 8); FSUB4(1, 4, 9); FSUB4(2, 4, 10); FSUB4(3, 4, 11) \
	VFMLA V8.S4, V8.S4, a.S4; VFMLA V9.S4, V9.S4, b.S4; VFMLA V10.S4, V10.S4, c.S4; VFMLA V11.S4, V11.S4, d.S4

#define ADD_TERMS(n) FADD4(8, n, n); FADD4(9, n+1, n+1); FADD4(10, n+2, n+2); FADD4(11, n+3, n+3)

#define GAP(n, a, b, c, d, out) FABD4(0, 4, 8); FABD4(1, 4, 9); FABD4(2, 4, 10); FABD4(3, 4, 11); ADD_TERMS(n)

#define SIGNED(v) VAND V5.B16, v.B16, v.B16; VEOR V4.B16, v.B16, v.B16
#define SIGN(n, a, b, c, d, out) \
	VLD1 (out), [V8.S4, V9.S4, V10.S4, V11.S4]                         \
	FSUB4(8, 0, 8); FSUB4(9, 1, 9); FSUB4(10, 2, 10); FSUB4(11, 3, 11) \
	SIGNED(V8); SIGNED(V9); SIGNED(V10); SIGNED(V11); ADD_TERMS(n)

// SUM is the body of each kernel for the Block at R0. R1 to R4 are its strides in bytes, R5 the
// column's offset, R10 to R13 the tile's rows of Out, and R19 to R22 those of A.
#define SUM(term) \
	MOVD Block_OutStride(R0), R1; LSL $2, R1           \
	MOVD Block_AStride(R0), R2; LSL $2, R2             \
	MOVD Block_AStep(R0), R3; LSL $2, R3               \
	MOVD Block_BStride(R0), R4; LSL $2, R4             \
	MOVD Block_Columns(R0), R6; LSL $2, R6             \
	MOVD $0x80000000, R7; VDUP R7, V5.S4               \
	MOVD ZR, R5                                        \
columns:                                               \
	MOVD Block_Out(R0), R10; ADD R5, R10               \
	MOVD Block_A(R0), R8                               \
	MOVD Block_Rows(R0), R7                            \
rows:                                                  \
	ADD R1, R10, R11; ADD R1, R11, R12; ADD R1, R12, R13 \
	MOVD R8, R19; ADD R2, R19, R20; ADD R2, R20, R21; ADD R2, R21, R22; ADD R2, R22, R8 \
	MOVD Block_B(R0), R9; ADD R5, R9                   \
	MOVD Block_Depth(R0), R14                          \
	ZERO4(V16, V17, V18, V19); ZERO4(V20, V21, V22, V23) \
	ZERO4(V24, V25, V26, V27); ZERO4(V28, V29, V30, V31) \
depth:                                                 \
	VLD1.P  (R9)(R4), [V0.S4, V1.S4, V2.S4, V3.S4]     \
	VLD1R.P (R19)(R3), [V4.S4]; term(16, V16, V17, V18, V19, R10) \
	VLD1R.P (R20)(R3), [V4.S4]; term(20, V20, V21, V22, V23, R11) \
	VLD1R.P (R21)(R3), [V4.S4]; term(24, V24, V25, V26, V27, R12) \
	VLD1R.P (R22)(R3), [V4.S4]; term(28, V28, V29, V30, V31, R13) \
	SUBS $1, R14; BNE depth                            \
	VST1 [V16.S4, V17.S4, V18.S4, V19.S4], (R10)       \
	VST1 [V20.S4, V21.S4, V22.S4, V23.S4], (R11)       \
	VST1 [V24.S4, V25.S4, V26.S4, V27.S4], (R12)       \
	VST1 [V28.S4, V29.S4, V30.S4, V31.S4], (R13)       \
	ADD R1, R13, R10                                   \
	SUBS $const_tileRows, R7; BNE rows                 \
	ADD $64, R5; CMP R6, R5; BLT columns

// func sumProductsNEON(b *Block)
TEXT ·sumProductsNEON(SB), NOSPLIT, $0-8
	MOVD b+0(FP), R0
	SUM(PRODUCT)
	RET

// func sumSquaresNEON(b *Block)
TEXT ·sumSquaresNEON(SB), NOSPLIT, $0-8
	MOVD b+0(FP), R0
	SUM(SQUARE)
	RET

// func sumGapsNEON(b *Block)
TEXT ·sumGapsNEON(SB), NOSPLIT, $0-8
	MOVD b+0(FP), R0
	SUM(GAP)
	RET

// func sumSignsNEON(b *Block)
TEXT ·sumSignsNEON(SB), NOSPLIT, $0-8
	MOVD b+0(FP), R0
	SUM(SIGN)
	RET

// TOTAL adds up the lanes of register n, into each of them.
#define TOTAL(n) FADDP4(n, n, n); FADDP4(n, n, n)

// func blendNEON(dst, x, y []float32, a, b float32) (squares float32)
TEXT ·blendNEON(SB), NOSPLIT, $0-84
	MOVD  dst_base+0(FP), R0
	MOVD  dst_len+8(FP), R3
	MOVD  x_base+24(FP), R1
	MOVD  y_base+48(FP), R2
	FMOVS a+72(FP), F4
	FMOVS b+76(FP), F5
	VDUP  V4.S[0], V4.S4
	VDUP  V5.S[0], V5.S4
	ZERO4(V16, V17, V18, V19)

line:
	VLD1.P 64(R1), [V8.S4, V9.S4, V10.S4, V11.S4]
	VLD1.P 64(R2), [V0.S4, V1.S4, V2.S4, V3.S4]
	FMUL4(4, 8, 8); FMUL4(4, 9, 9); FMUL4(4, 10, 10); FMUL4(4, 11, 11)
	DOT4(V5, V8, V9, V10, V11)
	VST1.P [V8.S4, V9.S4, V10.S4, V11.S4], 64(R0)
	VFMLA  V8.S4, V8.S4, V16.S4
	VFMLA  V9.S4, V9.S4, V17.S4
	VFMLA  V10.S4, V10.S4, V18.S4
	VFMLA  V11.S4, V11.S4, V19.S4
	SUBS   $16, R3
	BNE    line

	FADD4(17, 16, 16); FADD4(19, 18, 18); FADD4(18, 16, 16)
	TOTAL(16)
	FMOVS F16, squares+80(FP)
	RET

// func softenNEON(row []float32, squared bool, level, sharpness float32) (total, sum float32)
TEXT ·softenNEON(SB), NOSPLIT, $0-48
	MOVD  row_base+0(FP), R0
	MOVD  row_len+8(FP), R1
	MOVBU squared+24(FP), R2
	FMOVS level+28(FP), F8
	FMOVS sharpness+32(FP), F9
	VDUP  V8.S[0], V8.S4
	VDUP  V9.S[0], V9.S4
	SPLAT(1e-6, V10) // LeastSquare
	EXP_CONSTANTS
	VMOVI $0, V16.B16
	VMOVI $0, V17.B16

vector:
	VLD1 (R0), [V2.S4]
	CBZ  R2, distance
	FADD4(10, 2, 2); FSQRT4(2, 2)

distance:
	FSUB4(2, 8, 0); FMUL4(9, 0, 0)
	EXP
	FADD4(3, 16, 16)
	CBZ R2, weight
	FDIV4(2, 3, 3)

weight:
	FADD4(3, 17, 17)
	VST1.P [V3.S4], 16(R0)
	SUBS   $4, R1
	BNE    vector

	TOTAL(16)
	TOTAL(17)
	FMOVS F16, total+40(FP)
	FMOVS F17, sum+44(FP)
	RET
