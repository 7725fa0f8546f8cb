package fast

import "github.com/opexplorer/opexplorer/internal/kernel/mask"

func init() { register(mask.NewPropagation) }
