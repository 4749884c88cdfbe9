//go:build (amd64 || arm64) && !purego

package kernel

import "unsafe"

// FetchRows is [Fetch] for the rows that start at rows[picks[k]*stride].
//
//go:noescape
func FetchRows(rows []float32, stride int, picks []int32)

// ClaimRows is [FetchRows] for rows about to be written: it also takes them from other cores' caches.
//
//go:noescape
func ClaimRows(rows []float32, stride int, picks []int32)

//go:noescape
func fetchElements(base unsafe.Pointer, size uintptr, indexes []int64)
