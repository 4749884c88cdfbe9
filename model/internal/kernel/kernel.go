// Package kernel holds the vector arithmetic that training spends its time in.
//
// Each kernel exists as plain Go, which defines it, and as assembly for AVX-512, AVX2 and NEON.
// They differ in rounding only. The kernels check no row numbers: callers must.
package kernel

//go:generate go run -C _generate . -out kernel_amd64.s

// Align is the number of float32 values in a cache line. Strides and widths are multiples of it.
const Align = 16

// Set is the kernels for one instruction set.
type Set struct {
	Name    string
	step    func(w *Window)
	combine func(dst, rows []float32, stride int, picks []int32, weights []float32)
	sum     [terms]func(b *Block)
	blend   func(dst, x, y []float32, a, b float32) float32
	soften  func(row []float32, squared bool, level, sharpness float32) (total, sum float32)
}

// Active is the fastest set that this processor runs. GODEBUG=cpu.avx512f=off or cpu.avx2=off
// hides one.
var Active = Supported()[0]

// Supported lists the sets that this processor runs, fastest first and plain Go last.
func Supported() []Set {
	return append(assemblySets(), Set{
		Name: "go", step: stepGo, combine: combineGo, sum: sumsGo, blend: blendGo, soften: softenGo,
	})
}

// Step takes one gradient step on w. See [Window].
func (s *Set) Step(w *Window) {
	if len(w.Targets) == 0 || len(w.Targets)%Group != 0 || len(w.Weights) != len(w.Targets) ||
		len(w.Gradients) < len(w.Targets) || w.Stride <= 0 || w.Stride%Align != 0 {
		panic("kernel: malformed window")
	}
	s.step(w)
}

// Combine sets dst to the sum over k of weights[k] times the row that starts at
// rows[picks[k]*stride]. dst may be one of those rows.
func (s *Set) Combine(dst, rows []float32, stride int, picks []int32, weights []float32) {
	if len(dst)%Align != 0 || len(weights) < len(picks) {
		panic("kernel: malformed combination")
	}
	if len(picks) == 0 {
		clear(dst)
		return
	}
	s.combine(dst, rows, stride, picks, weights)
}
