package fast

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

// clipped is a program whose output is then clamped in place.
type clipped struct {
	first, clip kernel.Program
	operands    [3]ops.AnyTensor // the output during a Run, and the limits
}

// activated follows a program with an activation, unless that changes nothing.
func activated(program kernel.Program, a ops.Activation, output ops.Spec, config kernel.Config) kernel.Program {
	if a == ops.ActivationNone {
		return program
	}
	least, _ := ops.New(ops.Spec{DType: output.DType}) // Any type has scalars.
	most := least.Clone()
	if output.DType.IsFloat() {
		lo, hi := kernel.Limits(a)
		least.SetFloat(0, float64(lo))
		most.SetFloat(0, float64(hi))
	} else {
		lo, hi := kernel.CodeLimits(a, output)
		if typeLo, typeHi := output.DType.Range(); lo == typeLo && hi == typeHi {
			return program
		}
		least.SetInt(0, lo)
		most.SetInt(0, hi)
	}
	op, numbers := &ops.Elemwise{Mode: ops.Clip}, ops.Spec{DType: output.DType, Shape: output.Shape}
	clip := prepare(op, []ops.Spec{numbers, least.Spec(), most.Spec()}, numbers, config)
	return &clipped{program, clip, [3]ops.AnyTensor{nil, least, most}}
}

func (c *clipped) Info() kernel.Info {
	info := c.clip.Info()
	info.Include(c.first.Info())
	return info
}

func (c *clipped) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	if err := c.first.Run(output, inputs); err != nil {
		return err
	}
	c.operands[0] = output
	defer func() { c.operands[0] = nil }()
	return c.clip.Run(output, c.operands[:])
}
