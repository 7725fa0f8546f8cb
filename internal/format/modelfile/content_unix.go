//go:build unix

package modelfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// contentOf maps a file, so that only the pages that are read get loaded. The
// mapping lasts as long as the process, since any layer's Case may outlive its model.
func contentOf(f *os.File, size int) ([]byte, error) {
	if content, err := unix.Mmap(int(f.Fd()), 0, size, unix.PROT_READ, unix.MAP_PRIVATE); err == nil {
		return content, nil
	}
	return copyOf(f, size) // Not every file system can map.
}
