//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func assemblySets() []Set {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	var sets []Set
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL {
		sets = append(sets, Set{"avx512", stepAVX512, combineAVX512})
	}
	return append(sets, Set{"avx2", stepAVX2, combineAVX2})
}

//go:noescape
func stepAVX512(w *Window)

//go:noescape
func stepAVX2(w *Window)

//go:noescape
func combineAVX512(dst, rows []float32, stride int, picks []int32, weights []float32)

//go:noescape
func combineAVX2(dst, rows []float32, stride int, picks []int32, weights []float32)
