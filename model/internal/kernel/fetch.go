package kernel

import "unsafe"

// Fetch starts to bring the given elements of values into the cache, and does not wait for them.
// A processor keeps about three times as many such hints in flight as it does plain loads.
func Fetch[T any](values []T, indexes []int64) {
	fetchElements(unsafe.Pointer(unsafe.SliceData(values)), unsafe.Sizeof(values[0]), indexes)
}
