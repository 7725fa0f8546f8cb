package fast

import "github.com/opexplorer/opexplorer/internal/kernel/transposed"

func init() { register(transposed.New) }
