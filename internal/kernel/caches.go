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

// FetchCycles estimates the time that a core takes to read one of so many bytes, which it reads
// again and again. It counts on a third of the last cache; the more they fill of the rest, the more come from memory.
func FetchCycles(bytes float64) float64 {
	if bytes <= float64(Caches.L2)/2 {
		return 0
	}
	fromLast, fromMemory := 1.0/12, 1.0/3.5
	if cpuid.CPU.VendorID == cpuid.Intel && cpuid.CPU.Has(cpuid.AVX512F) {
		fromLast = 1.0 / 6 // A server's last cache is spread over a mesh.
	}
	missed := min(max((3*bytes/float64(Caches.Last)-1)/2, 0), 1)
	return (1-missed)*fromLast + missed*fromMemory
}

// cacheSize counts on no more than most, because a larger cache is shared by many cores.
func cacheSize(reported, usual, most int) int {
	if reported <= 0 {
		return usual
	}
	return min(reported, most)
}
