//go:build purego || !(amd64 || arm64)

package kernel

import "unsafe"

func assemblySets() []Set { return nil }

// FetchRows is a hint to the cache, which plain Go cannot give.
func FetchRows([]float32, int, []int32) {}

// ClaimRows is a hint to the cache, which plain Go cannot give.
func ClaimRows([]float32, int, []int32) {}

func fetchElements(unsafe.Pointer, uintptr, []int64) {}
