package fast

import "github.com/opexplorer/opexplorer/internal/kernel/convert"

func init() { register(convert.NewDequantize) }
