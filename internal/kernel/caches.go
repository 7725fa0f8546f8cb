package kernel

import "github.com/klauspost/cpuid/v2"

// Caches has the sizes in bytes of the data caches that serve one core. Drivers
// cut their blocks to fit. Where the processor does not tell, as on most Arm
// machines, it has those of a modest server core.
var Caches = struct{ L1, L2, Last int }{
	L1:   cacheSize(cpuid.CPU.Cache.L1D, 32<<10, 128<<10),
	L2:   cacheSize(cpuid.CPU.Cache.L2, 512<<10, 2<<20),
	Last: cacheSize(cpuid.CPU.Cache.L3, 32<<20, 64<<20),
}

// cacheSize counts on no more than most, because a larger cache is shared by many cores.
func cacheSize(reported, usual, most int) int {
	if reported <= 0 {
		return usual
	}
	return min(reported, most)
}
