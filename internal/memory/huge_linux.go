package memory

import "golang.org/x/sys/unix"

// Large allocations start on a page, as madvise needs. A refusal costs only speed.
func adviseHugePages(b []byte) { _ = unix.Madvise(b, unix.MADV_HUGEPAGE) }
