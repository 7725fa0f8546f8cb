//go:build unix

package kerneltest

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

func guardedBytes(tb testing.TB, size int, before bool) (memory []byte, release func()) {
	tb.Helper()
	page := os.Getpagesize()
	usable := (size + page - 1) / page * page
	all, err := unix.Mmap(-1, 0, usable+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		tb.Fatal(err)
	}
	memory = all[page : page+usable]
	if err := unix.Mprotect(memory, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		tb.Fatal(err)
	}
	if !before {
		memory = memory[usable-size:]
	}
	return memory[:size:size], func() {
		if err := unix.Munmap(all); err != nil {
			tb.Error(err)
		}
	}
}
