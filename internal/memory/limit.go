package memory

import (
	"cmp"
	"math"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// program is what walkbeam's own code and tables keep resident. It is nearly the whole binary, since a kernel
// that caches files in large pieces maps them so too.
const program = 80 << 20

// The limit on the process's resident memory, and the bytes of the files that it has mapped.
var limit, mapped atomic.Int64

// Buffers is the most that reading and writing one shard takes, beside its data. It is zero until an
// object store is in use.
var Buffers atomic.Int64

// Overhead returns the memory that is not there for data: the program's, and buffers for two shards.
func Overhead() int64 { return program + buffered*Buffers.Load() }

const buffered = 2

// Shards returns how many shards fit at once, and at least one, if each needs its buffers and so many bytes,
// beside some that they share.
func Shards(shared, each int64) int64 {
	room := Room() - shared
	if within := room / max(each, 1); within <= buffered {
		return max(within, 1)
	}
	return buffered + (room-buffered*each)/max(each+Buffers.Load(), 1)
}

// Available returns the memory of the container, or else that of the machine.
func Available() int64 {
	bytes, err := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)()
	if err != nil {
		return math.MaxInt64
	}
	return int64(min(bytes, math.MaxInt64))
}

// SetLimit bounds the resident memory of the process, and returns the bound before. Zero is none.
// The collector keeps garbage within it; what is live is up to those who ask [Room].
func SetLimit(bytes int64) (before int64) {
	before = limit.Swap(bytes)
	debug.SetMemoryLimit(heapRoom())
	return before
}

// Room returns how much of the limit is there for data, in the heap or in mapped files.
func Room() int64 {
	if bytes := limit.Load(); bytes > 0 {
		return bytes - Overhead()
	}
	return math.MaxInt64
}

// heapRoom leaves a margin for what is allocated while the collector runs.
func heapRoom() int64 {
	const leastHeap, margin = 16 << 20, 8 << 20
	return max(cmp.Or(limit.Load(), math.MaxInt64)-program-mapped.Load()-margin, leastHeap)
}

// Mapped counts the bytes of a file that was mapped, or with a minus sign of one that no longer is.
func Mapped(bytes int) {
	if mapped.Add(int64(bytes)); limit.Load() > 0 && max(bytes, -bytes) >= hugePageBytes {
		debug.SetMemoryLimit(heapRoom())
		makeRoom(0)
	}
}

// makeRoom collects garbage now if so many more bytes would not fit beside it. The collector would do so
// only afterwards, and the process would hold both at once.
func makeRoom(bytes int) {
	if held()+int64(bytes) > heapRoom() {
		debug.FreeOSMemory()
	}
}

// GiveBack returns the garbage of a stage that has ended to the system, if there is much, so that the
// next one does not come on top of it.
func GiveBack() {
	const much = 64 << 20
	if held() > much {
		debug.FreeOSMemory()
	}
}

// held returns the resident memory of Go's own.
func held() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}
