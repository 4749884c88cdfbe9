//go:build !purego

package flock

import "golang.org/x/sys/cpu"

func assemblyKernels() (sets []Kernels) {
	if cpu.X86.HasAVX2 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW {
		sets = append(sets, Kernels{"avx512", stepAVX512, weightedStepAVX512, labelAVX512})
	}
	if cpu.X86.HasAVX2 {
		sets = append(sets, Kernels{"avx2", stepAVX2, weightedStepAVX2, labelAVX2})
	}
	return sets
}

//go:noescape
func stepAVX512(to, from *Row, next *uint32, key uint64)

//go:noescape
func stepAVX2(to, from *Row, next *uint32, key uint64)

//go:noescape
func weightedStepAVX512(to, from *Row, next *uint32, keep *int32, key, coinKey uint64)

//go:noescape
func weightedStepAVX2(to, from *Row, next *uint32, keep *int32, key, coinKey uint64)

//go:noescape
func labelAVX512(f *Flock, position int, completions *Completions)

//go:noescape
func labelAVX2(f *Flock, position int, completions *Completions)
