package fast

import (
	"github.com/opexplorer/opexplorer/internal/base/opfield"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/backward"
	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(planGradient) }

func planGradient(op *ops.Gradient, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	if program := backward.New(op, inputs, output, config); program != nil {
		return program
	}
	return byDefinition{&ops.Gradient{Of: opfield.DeepClone(op.Of), Input: op.Input}}
}
