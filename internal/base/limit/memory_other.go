//go:build !linux

package limit

import "math"

// systemCapacity is unbounded where the system grows its swap space on demand.
func systemCapacity() int64 { return math.MaxInt64 }
