//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func assemblySets() []Set {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	var sets []Set
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL {
		sets = append(sets, Set{
			Name: "avx512", step: stepAVX512, combine: combineAVX512, blend: blendAVX512, soften: softenAVX512,
			sum: [terms]func(*Block){sumProductsAVX512, sumSquaresAVX512, sumGapsAVX512, sumSignsAVX512},
		})
	}
	return append(sets, Set{
		Name: "avx2", step: stepAVX2, combine: combineAVX2, blend: blendAVX2, soften: softenAVX2,
		sum: [terms]func(*Block){sumProductsAVX2, sumSquaresAVX2, sumGapsAVX2, sumSignsAVX2},
	})
}

//go:noescape
func stepAVX512(w *Window)

//go:noescape
func stepAVX2(w *Window)

//go:noescape
func combineAVX512(dst, rows []float32, stride int, picks []int32, weights []float32)

//go:noescape
func combineAVX2(dst, rows []float32, stride int, picks []int32, weights []float32)

//go:noescape
func sumProductsAVX512(b *Block)

//go:noescape
func sumSquaresAVX512(b *Block)

//go:noescape
func sumGapsAVX512(b *Block)

//go:noescape
func sumSignsAVX512(b *Block)

//go:noescape
func blendAVX512(dst, x, y []float32, a, b float32) (squares float32)

//go:noescape
func softenAVX512(row []float32, squared bool, level, sharpness float32) (total, sum float32)

//go:noescape
func sumProductsAVX2(b *Block)

//go:noescape
func sumSquaresAVX2(b *Block)

//go:noescape
func sumGapsAVX2(b *Block)

//go:noescape
func sumSignsAVX2(b *Block)

//go:noescape
func blendAVX2(dst, x, y []float32, a, b float32) (squares float32)

//go:noescape
func softenAVX2(row []float32, squared bool, level, sharpness float32) (total, sum float32)
