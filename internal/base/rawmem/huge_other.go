//go:build !linux

package rawmem

// preferHugePages leaves the size of pages to the system.
func preferHugePages([]byte) {}
