package fast

import "github.com/opexplorer/opexplorer/internal/kernel/pool"

func init() { register(pool.NewAverage) }
