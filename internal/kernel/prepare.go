package kernel

import (
	"runtime"

	"github.com/opexplorer/opexplorer/ops"
)

// MaxThreads is far above any machine's cores, and keeps scratch memory bounded.
const MaxThreads = 256

// NewConfig resolves checked options. No name means the best instruction set, and no threads all processors.
func NewConfig(isaName string, threads int) Config {
	config := Config{Threads: threads, Log: new(Log), Scratch: new(Arena)}
	if threads == 0 {
		config.Threads = min(runtime.GOMAXPROCS(0), MaxThreads)
	}
	for _, isa := range Available() {
		if isaName == "" || isaName == isa.Name {
			config.ISA = isa
		}
	}
	return config
}

// Prepare makes the program of any checked operator. Package fast, which knows the family of
// each, sets it. That lets a network's plan give all its programs one Config, which fast does not export.
var Prepare func(op ops.Operator, inputs []ops.Spec, output ops.Spec, config Config) Program
