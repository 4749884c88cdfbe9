// Package memory allocates the large arrays that are read at random, and keeps the process within its limit.
package memory

import "unsafe"

const (
	lineBytes     = 64
	hugePageBytes = 2 << 20
)

// Make returns a zeroed slice that starts on a cache line. A large one asks for huge pages, which
// spare most page faults and address translations.
func Make[T any](n int) []T {
	size := int(unsafe.Sizeof(*new(T)))
	if n*size >= hugePageBytes && limit.Load() > 0 {
		makeRoom(n * size)
	}
	values := make([]T, n+lineBytes/size)
	skip := int(-uintptr(unsafe.Pointer(unsafe.SliceData(values)))%lineBytes) / size
	values = values[skip : skip+n : skip+n]
	if n*size >= hugePageBytes {
		adviseHugePages(Bytes(values))
	}
	return values
}

// Bytes returns the memory of values, which must hold no pointers.
func Bytes[T any](values []T) []byte { return Cast[byte](values) }

// Cast returns the memory of values as another type. Neither type may hold pointers.
func Cast[To, From any](values []From) []To {
	size := uintptr(len(values)) * unsafe.Sizeof(*new(From))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(values))), size/unsafe.Sizeof(*new(To)))
}

// Resize returns a slice of n values with no particular contents, in buffer if that has room.
func Resize[T any](buffer []T, n int) []T {
	if n > cap(buffer) {
		return Make[T](max(n, cap(buffer)+cap(buffer)/4))[:n]
	}
	return buffer[:n]
}
