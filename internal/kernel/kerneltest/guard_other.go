//go:build !unix

package kerneltest

import (
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
)

// guardedBytes has no guard pages on this system.
func guardedBytes(_ testing.TB, size int, _ bool) (memory []byte, release func()) {
	return rawmem.Aligned[byte](size), func() {}
}
