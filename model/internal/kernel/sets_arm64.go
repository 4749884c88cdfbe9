//go:build !purego

package kernel

// Every arm64 processor has NEON.
func assemblySets() []Set {
	return []Set{{
		Name: "neon", step: stepNEON, combine: combineNEON, blend: blendNEON, soften: softenNEON,
		sum: [terms]func(*Block){sumProductsNEON, sumSquaresNEON, sumGapsNEON, sumSignsNEON},
	}}
}

//go:noescape
func stepNEON(w *Window)

//go:noescape
func combineNEON(dst, rows []float32, stride int, picks []int32, weights []float32)

//go:noescape
func sumProductsNEON(b *Block)

//go:noescape
func sumSquaresNEON(b *Block)

//go:noescape
func sumGapsNEON(b *Block)

//go:noescape
func sumSignsNEON(b *Block)

//go:noescape
func blendNEON(dst, x, y []float32, a, b float32) (squares float32)

//go:noescape
func softenNEON(row []float32, squared bool, level, sharpness float32) (total, sum float32)
