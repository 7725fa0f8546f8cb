package limit

import (
	"math"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// runtimeSpace is the address space that Go takes besides its heap: 1.6 GB at the
// start, and more for each thread.
const runtimeSpace = 2 << 30

// systemCapacity is the least of the machine's memory, its container's, and what ulimit -v allows.
func systemCapacity() int64 {
	bytes := uint64(math.MaxInt64)
	var machine unix.Sysinfo_t
	if unix.Sysinfo(&machine) == nil {
		bytes = uint64(machine.Totalram+machine.Totalswap) * uint64(machine.Unit) //nolint:unconvert // 32 bits on some.
	}
	text, _ := os.ReadFile("/sys/fs/cgroup/memory.max")
	if container, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64); err == nil {
		bytes = min(bytes, container)
	}
	var space unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &space) == nil {
		bytes = min(bytes, space.Cur-min(runtimeSpace, space.Cur/8*7))
	}
	return int64(bytes)
}
