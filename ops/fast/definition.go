package fast

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// byDefinition is the program of an operator that has no file in this package, or that its kernels decline.
// It names no kernel, by which the verifier knows that there is nothing to check.
type byDefinition struct{ op ops.Operator }

func (byDefinition) Info() kernel.Info { return kernel.Info{} }

func (d byDefinition) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	result, err := ref.Run(d.op, inputs...)
	if err == nil {
		copy(rawmem.Bytes(output), rawmem.Bytes(result))
	}
	return err
}
