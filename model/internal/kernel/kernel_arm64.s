//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "neon.h"

// ROW turns the row number at number into an address: base plus that many strides (R2).
#define ROW(number, base, r) MOVW number, r; MADD R2, base, r, r

// GRADIENT sums the partial products in registers a to a+3 and stores one target's four gradients.
#define GRADIENT(a) \
	FADDP4(a+1, a, a); FADDP4(a+3, a+2, a+2); FADDP4(a+2, a, 0) \
	ADD $Vector_Scale, R8, R15; VLD1R (R15), [V1.S4]; ADD $Vector__size, R8 \
	FMUL4(30, 1, 1)                                  \
	VLD1.P 16(R9), [V2.S4]                           \
	VUSHR $31, V2.S4, V3.S4; VSHL $31, V3.S4, V3.S4  \
	VEOR V1.B16, V3.B16, V3.B16                      \
	FMUL4(3, 0, 0)                                   \
	FMUL4(31, 1, 1); FMUL4(1, 2, 2)                  \
	EXP                                              \
	FADD4(23, 3, 3); FDIV4(3, 2, 2)                  \
	VST1.P [V2.S4], 16(R10)

// MOVE adds one centre's accumulated move, in registers a and a+1, to its row at r.
#define MOVE(r, a) \
	VLD1 (r), [V0.S4, V1.S4]; FADD4(a, 0, 0); FADD4(a+1, 1, 1); VST1.P [V0.S4, V1.S4], 32(r)

// func stepNEON(w *Window)
TEXT ·stepNEON(SB), NOSPLIT, $0-8
	MOVD w+0(FP), R0
	MOVD Window_Rows(R0), R1
	MOVD Window_Stride(R0), R2
	LSL  $2, R2
	ROW(Window_Centres(R0), R1, R3)
	ROW((Window_Centres+Vector__size)(R0), R1, R4)
	ROW((Window_Centres+2*Vector__size)(R0), R1, R5)
	ROW((Window_Centres+3*Vector__size)(R0), R1, R6)
	MOVD (Window_Targets+8)(R0), R7
	MOVD Window_Targets(R0), R8
	MOVD Window_Weights(R0), R9
	MOVD Window_Gradients(R0), R10

	EXP_CONSTANTS
	ADD   $Window_Centres, R0, R15
	VLD2  (R15), [V29.S4, V30.S4] // The centres' rows and scales.
	ADD   $Window_Rate, R0, R15
	VLD1R (R15), [V31.S4]

score: // Two targets at a time.
	ROW((R8), R1, R11)
	ROW(Vector__size(R8), R1, R12)
	ZERO4(V8, V9, V10, V11)
	ZERO4(V12, V13, V14, V15)
	MOVD R2, R13

dot:
	VLD1.P 16(R3), [V0.S4]
	VLD1.P 16(R4), [V1.S4]
	VLD1.P 16(R5), [V2.S4]
	VLD1.P 16(R6), [V3.S4]
	VLD1.P 16(R11), [V4.S4]
	VLD1.P 16(R12), [V5.S4]
	DOT4(V4, V8, V9, V10, V11)
	DOT4(V5, V12, V13, V14, V15)
	SUBS   $16, R13
	BNE    dot

	SUB  R2, R3
	SUB  R2, R4
	SUB  R2, R5
	SUB  R2, R6
	GRADIENT(8)
	GRADIENT(12)
	SUBS $2, R7
	BNE  score

	MOVD (Window_Targets+8)(R0), R7
	MOVD Window_Ahead(R0), R9
	MOVD (Window_Ahead+8)(R0), R14
	MOVD R2, R13

columns: // Eight columns at a time: the centres in V8 to V15, their moves in V16 to V23.
	VLD1 (R3), [V8.S4, V9.S4]
	VLD1 (R4), [V10.S4, V11.S4]
	VLD1 (R5), [V12.S4, V13.S4]
	VLD1 (R6), [V14.S4, V15.S4]
	ZERO4(V16, V17, V18, V19)
	ZERO4(V20, V21, V22, V23)
	MOVD Window_Targets(R0), R8
	MOVD Window_Gradients(R0), R10
	MOVD ZR, R12

target:
	CMP  R14, R12
	BGE  fetched
	ROW((R9)(R12<<2), R1, R11)
	PRFM (R11), PSTL2KEEP

fetched:
	ROW((R8), R1, R11)
	VLD1   (R11), [V0.S4, V1.S4]
	VLD1.P 16(R10), [V2.S4]
	FMLA1(2, 0, 0, 16); FMLA1(2, 0, 1, 17)
	FMLA1(2, 1, 0, 18); FMLA1(2, 1, 1, 19)
	FMLA1(2, 2, 0, 20); FMLA1(2, 2, 1, 21)
	FMLA1(2, 3, 0, 22); FMLA1(2, 3, 1, 23)
	FMLA1(2, 0, 8, 0);  FMLA1(2, 0, 9, 1)
	FMLA1(2, 1, 10, 0); FMLA1(2, 1, 11, 1)
	FMLA1(2, 2, 12, 0); FMLA1(2, 2, 13, 1)
	FMLA1(2, 3, 14, 0); FMLA1(2, 3, 15, 1)
	VST1   [V0.S4, V1.S4], (R11)
	ADD    $Vector__size, R8
	ADD    $1, R12
	CMP    R7, R12
	BLT    target

	MOVE(R3, 16)
	MOVE(R4, 18)
	MOVE(R5, 20)
	MOVE(R6, 22)
	ADD  $32, R1
	SUBS $32, R13
	BNE  columns
	RET

// func combineNEON(dst, rows []float32, stride int, picks []int32, weights []float32)
TEXT ·combineNEON(SB), NOSPLIT, $0-104
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD rows_base+24(FP), R1
	MOVD stride+48(FP), R2
	LSL  $2, R2

columns: // A cache line at a time.
	CBZ  R3, done
	MOVD picks_base+56(FP), R4
	MOVD picks_len+64(FP), R5
	MOVD weights_base+80(FP), R6
	ZERO4(V8, V9, V10, V11)

pick:
	ROW((R4), R1, R7)
	VLD1    (R7), [V0.S4, V1.S4, V2.S4, V3.S4]
	VLD1R.P 4(R6), [V4.S4]
	DOT4(V4, V8, V9, V10, V11)
	ADD     $4, R4
	SUBS    $1, R5
	BNE     pick

	VST1.P [V8.S4, V9.S4, V10.S4, V11.S4], 64(R0)
	ADD    $64, R1
	SUB    $16, R3
	B      columns

done:
	RET

// EACH_LINE hints at every cache line of the picked rows. R1 to R4 are rows, stride, picks and count.
#define EACH_LINE(hint) \
	LSL  $2, R2       \
row:                  \
	CBZ  R4, done     \
	ROW((R3), R1, R5) \
	MOVD R2, R6       \
line:                 \
	PRFM (R5), hint   \
	ADD  $64, R5      \
	SUBS $64, R6      \
	BGT  line         \
	ADD  $4, R3       \
	SUB  $1, R4       \
	B    row          \
done:

// func FetchRows(rows []float32, stride int, picks []int32)
TEXT ·FetchRows(SB), NOSPLIT, $0-56
	MOVD rows_base+0(FP), R1
	MOVD stride+24(FP), R2
	MOVD picks_base+32(FP), R3
	MOVD picks_len+40(FP), R4
	EACH_LINE(PLDL1KEEP)
	RET

// func ClaimRows(rows []float32, stride int, picks []int32)
TEXT ·ClaimRows(SB), NOSPLIT, $0-56
	MOVD rows_base+0(FP), R1
	MOVD stride+24(FP), R2
	MOVD picks_base+32(FP), R3
	MOVD picks_len+40(FP), R4
	EACH_LINE(PSTL1KEEP)
	RET

// func fetchElements(base unsafe.Pointer, size uintptr, indexes []int64)
TEXT ·fetchElements(SB), NOSPLIT, $0-40
	MOVD base+0(FP), R1
	MOVD size+8(FP), R2
	MOVD indexes_base+16(FP), R3
	MOVD indexes_len+24(FP), R4

element:
	CBZ    R4, done
	MOVD.P 8(R3), R5
	MADD   R2, R1, R5, R5
	PRFM   (R5), PLDL1KEEP
	SUB    $1, R4
	B      element

done:
	RET
