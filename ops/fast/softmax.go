package fast

import "github.com/opexplorer/opexplorer/internal/kernel/softmax"

func init() { register(softmax.New) }
