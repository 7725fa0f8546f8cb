package fast

import "github.com/opexplorer/opexplorer/internal/kernel/reduce"

func init() { register(reduce.New) }
