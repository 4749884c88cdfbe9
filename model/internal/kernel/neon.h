// Go's assembler lacks most floating-point vector instructions. These encode them for four
// float32 lanes, and take register numbers in Go's order, the result last.
#define THREE(op, m, n, d) WORD $(op | (m)<<16 | (n)<<5 | (d))
#define FADD4(m, n, d)  THREE(0x4e20d400, m, n, d)
#define FSUB4(m, n, d)  THREE(0x4ea0d400, m, n, d)
#define FMUL4(m, n, d)  THREE(0x6e20dc00, m, n, d)
#define FDIV4(m, n, d)  THREE(0x6e20fc00, m, n, d)
#define FMAX4(m, n, d)  THREE(0x4e20f400, m, n, d)
#define FMIN4(m, n, d)  THREE(0x4ea0f400, m, n, d)
#define FADDP4(m, n, d) THREE(0x6e20d400, m, n, d)
#define FABD4(m, n, d)  THREE(0x6ea0d400, m, n, d)
#define FSQRT4(n, d)    THREE(0x6ea1f800, 0, n, d)
#define FCVTNS4(n, d)   THREE(0x4e21a800, 0, n, d)
#define SCVTF4(n, d)    THREE(0x4e21d800, 0, n, d)

// FMLA1 adds n times lane i of m to d.
#define FMLA1(m, i, n, d) THREE(0x4f801000 | ((i)&1)<<21 | ((i)>>1)<<11, m, n, d)

#define ZERO4(a, b, c, d) VMOVI $0, a.B16; VMOVI $0, b.B16; VMOVI $0, c.B16; VMOVI $0, d.B16
#define SPLAT(x, v) FMOVS $(x), F0; VDUP V0.S[0], v.S4

// DOT4 adds v times V0 to V3 to a, b, c and d.
#define DOT4(v, a, b, c, d) \
	VFMLA v.S4, V0.S4, a.S4; VFMLA v.S4, V1.S4, b.S4; VFMLA v.S4, V2.S4, c.S4; VFMLA v.S4, V3.S4, d.S4

// EXP_CONSTANTS fills V20 to V28 with the bounds ±maxMargin, log2(e), and ln(2)^k / k! from k = 0.
#define EXP_CONSTANTS \
	SPLAT(-20.0, V20); SPLAT(20.0, V21); SPLAT(1.4426950408889634, V22)               \
	SPLAT(1.0, V23); SPLAT(0.6931471805599453, V24); SPLAT(0.2402265069591007, V25)   \
	SPLAT(0.05550410866482158, V26); SPLAT(0.009618129107628477, V27); SPLAT(0.0013333558146428443, V28)

// EXP sets V3 to e^V0, as 2^f · 2^n for a whole number n, where 2^f is a Taylor polynomial.
// It overwrites V0, V1 and V4.
#define EXP \
	FMAX4(20, 0, 0); FMIN4(21, 0, 0); FMUL4(22, 0, 0) \
	FCVTNS4(0, 1); SCVTF4(1, 3); FSUB4(3, 0, 0)      \
	VMOV V27.B16, V3.B16; VFMLA V28.S4, V0.S4, V3.S4 \
	VMOV V26.B16, V4.B16; VFMLA V3.S4, V0.S4, V4.S4  \
	VMOV V25.B16, V3.B16; VFMLA V4.S4, V0.S4, V3.S4  \
	VMOV V24.B16, V4.B16; VFMLA V3.S4, V0.S4, V4.S4  \
	VMOV V23.B16, V3.B16; VFMLA V4.S4, V0.S4, V3.S4  \
	VSHL $23, V1.S4, V1.S4; VADD V1.S4, V3.S4, V3.S4
