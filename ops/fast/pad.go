package fast

import "github.com/opexplorer/opexplorer/internal/kernel/pad"

func init() { register(pad.New) }
