//go:build !purego

package kernel

// Every arm64 processor has NEON.
func assemblySets() []Set { return []Set{{"neon", stepNEON, combineNEON}} }

//go:noescape
func stepNEON(w *Window)

//go:noescape
func combineNEON(dst, rows []float32, stride int, picks []int32, weights []float32)
