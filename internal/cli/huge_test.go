package cli

import (
	"runtime"
	"testing"
)

func TestHugeWindowsWorkOrAreRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, flags := range []string{
		"max_pool2d --input 5x5 --window 5000 --padding same",
		"avg_pool2d --input 1x1 --window 1x2000000000 --padding same --count-include-pad",
		"mask_propagate --mask 5x5 --window 200000 --padding same",
	} {
		expect(t, "explain "+flags+" --at 0,0", "", 2, "at most 1048576 can be listed")
		expect(t, "export "+flags+" -o a.gif", "", 2, "at most 1048576 can be listed")
		fast, _, _ := command(t, "run "+flags, "")
		expect(t, "run --impl ref "+flags, "", 0, fast)
	}
	expect(t, "explain conv2d --input 1x1 --kernel 1025x1025 --padding same --at 0,0", "", 2, "has 1050625 terms")
	expect(t, "export conv2d --input 1x5000x1x1 --kernel 1x5000x3x3 --padding 1 -o a.svg", "", 0, "")
	expect(t, "run conv_transpose2d --input 3x3 --kernel 2000x2000", "", 2, "takes 1.6e+13 operations")
	expect(t, "field 4x4 tconv1024 s64 same x2, tconv1024 s1 same x250", "", 0, "tconv252")
}

func TestACaseLargerThanMemoryIsRefused(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("memory has no known bound")
	}
	const unlimited = " --dtype float64 --max-elements 2000000000000"
	expect(t, "run pad --input 1000000x1000000"+unlimited, "", 2, "GB of memory")
	expect(t, "bench elemwise --mode add --a 1000000x1 --b 1x1000000"+unlimited, "", 2, "needs 8000.0 GB of memory")
}
