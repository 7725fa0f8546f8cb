package fast

import "github.com/opexplorer/opexplorer/internal/kernel/move"

func init() { register(move.Slice) }
