package fast

import "github.com/opexplorer/opexplorer/internal/kernel/resize"

func init() { register(resize.New) }
