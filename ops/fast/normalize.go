package fast

import "github.com/opexplorer/opexplorer/internal/kernel/normalize"

func init() { register(normalize.New) }
