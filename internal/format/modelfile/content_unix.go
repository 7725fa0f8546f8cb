//go:build unix

package modelfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// contentOf maps a file, so that only the pages that are read get loaded. Release lets go of
// those, and they are loaded again when needed. The mapping lasts as long as the process,
// since any constant may outlive its graph.
func contentOf(f *os.File, size int) (content []byte, release func(), err error) {
	mapped, err := unix.Mmap(int(f.Fd()), 0, size, unix.PROT_READ, unix.MAP_PRIVATE)
	if err != nil { // Not every file system can map.
		content, err = copyOf(f, size)
		return content, func() {}, err
	}
	return mapped, func() { _ = unix.Madvise(mapped, unix.MADV_DONTNEED) }, nil
}
