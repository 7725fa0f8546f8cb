package rawmem

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const hugePage = 2 << 20

// preferHugePages asks for pages of 2 MiB under some memory that is not yet touched, and under its
// neighbours up to such a boundary. They spare the kernels most misses in the TLB. A refusal does no harm.
func preferHugePages(memory []byte) {
	start := uintptr(unsafe.Pointer(unsafe.SliceData(memory)))
	first, end := start&^(hugePage-1), (start+uintptr(len(memory))+hugePage-1)&^(hugePage-1)
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, first, end-first, unix.MADV_HUGEPAGE)
}
