package fast

import "github.com/opexplorer/opexplorer/internal/kernel/elemwise"

func init() { register(elemwise.New) }
