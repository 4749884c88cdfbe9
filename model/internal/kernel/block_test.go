package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var formulas = [terms]func(a, b, held float64) float64{
	Product: func(a, b, _ float64) float64 { return a * b },
	Square:  func(a, b, _ float64) float64 { return (a - b) * (a - b) },
	Gap:     func(a, b, _ float64) float64 { return math.Abs(a - b) },
	Sign:    func(a, b, held float64) float64 { return a * math.Copysign(1, b-held) },
}

// randomBlock is not aligned, and has sentinels after each row of Out.
func randomBlock(rng *rand.Rand, rows, columns, depth int) *Block {
	b := &Block{Rows: rows, Columns: columns, Depth: depth, OutStride: columns + 3, BStride: columns + 1, AStride: depth + 2, AStep: 1}
	if rng.IntN(2) == 0 {
		b.AStride, b.AStep = 1, rows+2
	}
	b.Out, b.A, b.B = noise(rng, (rows+1)*b.OutStride, 1), noise(rng, (rows+2)*(depth+2), 1), noise(rng, depth*b.BStride, 1)
	return b
}

func TestSumFollowsItsFormula(t *testing.T) {
	eachSet(t, func(t *testing.T, set Set, rng *rand.Rand) {
		for term, formula := range formulas {
			for _, columns := range strides[:8] {
				for rows := range 11 {
					b := randomBlock(rng, rows, columns, 1+rng.IntN(20))
					want := slices.Clone(b.Out)
					for cell := range rows * columns {
						i, j, sum := cell/columns, cell%columns, 0.0
						for k := range b.Depth {
							sum += formula(float64(b.A[i*b.AStride+k*b.AStep]), float64(b.B[k*b.BStride+j]), float64(b.Out[i*b.OutStride+j]))
						}
						want[i*b.OutStride+j] = float32(sum)
					}
					set.Sum(Term(term), b)
					assertClose(t, b.Out, want, 1e-4)
				}
			}
		}
	})
}

func TestSumGivesEqualOperandsEqualBits(t *testing.T) {
	eachSet(t, func(t *testing.T, set Set, rng *rand.Rand) {
		const rows, columns, depth = 7, 112, 50
		b := &Block{Out: make([]float32, rows*columns), A: noise(rng, depth, 1), OutStride: columns, AStep: 1, BStride: columns}
		b.Rows, b.Columns, b.Depth = rows, columns, depth
		for _, value := range noise(rng, depth, 1) {
			b.B = append(b.B, slices.Repeat([]float32{value}, columns)...)
		}
		for _, term := range []Term{Product, Square, Gap} {
			if set.Sum(term, b); slices.Min(b.Out) != slices.Max(b.Out) {
				t.Errorf("term %d gives sums from %g to %g", term, slices.Min(b.Out), slices.Max(b.Out))
			}
		}
	})
}

func TestSumRefusesShortOperands(t *testing.T) {
	for name, cut := range map[string]func(*Block){
		"Out": func(b *Block) { b.Out = b.Out[:b.OutStride] },
		"A":   func(b *Block) { b.A = b.A[:b.Depth] },
		"B":   func(b *Block) { b.B = b.B[:b.BStride] },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			b := randomBlock(rand.New(rand.NewPCG(1, 2)), 4, Align, 4)
			cut(b)
			Active.Sum(Product, b)
		})
	}
}

func TestBlendIsTheWeightedSumAndItsSquaredLength(t *testing.T) {
	eachSet(t, func(t *testing.T, set Set, rng *rand.Rand) {
		for _, width := range strides {
			x, y := noise(rng, width+2, 1), noise(rng, width, 1)
			want, squares := slices.Clone(x), float32(0)
			for i := range y {
				want[1+i] = 0.5*x[1+i] - 3*y[i]
				squares += want[1+i] * want[1+i]
			}
			got := set.Blend(x[1:][:width], 0.5, x[1:], -3, y)
			assertClose(t, append(x, got/squares), append(want, 1), 1e-5)
		}
	})
}

func TestSoftenGivesSoftmaxWeights(t *testing.T) {
	eachSet(t, func(t *testing.T, set Set, rng *rand.Rand) {
		for _, squared := range []bool{false, true} {
			for _, width := range strides {
				const level, sharpness, sentinel = 2.5, 9, 7
				row, want := make([]float32, width, width+1), make([]float64, width+2)
				for j := range row {
					row[j] = 1 + 30*rng.Float32()
				}
				row[rng.IntN(width)] = 0
				for j, d := range widen(row) {
					if squared {
						d = math.Sqrt(d + LeastSquare)
					}
					want[j] = math.Exp(min(max(sharpness*(level-d), -maxMargin), maxMargin))
					if want[width] += want[j]; squared {
						want[j] /= d
					}
					want[width+1] += want[j]
				}
				guarded := row
				guarded = append(guarded, sentinel)
				total, sum := set.Soften(row, squared, level, sharpness)
				for j, got := range append(widen(row), float64(total), float64(sum)) {
					if !(math.Abs(got/want[j]-1) < 2e-5) || guarded[width] != sentinel {
						t.Fatalf("squared %t: value %d of %d is %g, want %g", squared, j, width, got, want[j])
					}
				}
			}
		}
	})
}

func TestSoftenIgnoresInfinityAndKeepsNaN(t *testing.T) {
	eachSet(t, func(t *testing.T, set Set, _ *rand.Rand) {
		row := slices.Repeat([]float32{float32(math.Inf(1))}, Align)
		if total, sum := set.Soften(row, true, 1, 10); !(total < 1e-7) || sum != 0 {
			t.Errorf("total %g and sum %g, want next to nothing", total, sum)
		}
		row[3] = float32(math.NaN())
		if total, _ := set.Soften(row, false, 1, 10); !math.IsNaN(float64(total)) {
			t.Errorf("total %g, want NaN", total)
		}
	})
}
