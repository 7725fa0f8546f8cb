package volume

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/transposed"
	"github.com/opexplorer/opexplorer/ops"
)

// NewTransposed prepares a checked transposed convolution of three axes. Each phase of the depth is a part.
func NewTransposed(op *ops.ConvTranspose, input, output ops.Spec, config kernel.Config) kernel.Program {
	p := newProgram(op, op.Layout, input, output, config)
	depth, shape := p.sizes.Axes[0], op.Kernel.Spec().Shape
	area := shape[3:].Len()
	var preparations []func()
	add := func(part *part, weights func() ops.AnyTensor) {
		preparations = append(preparations, func() {
			planar := *op
			planar.Kernel = weights()
			planar.Stride, planar.Dilation = inner(op.Stride), inner(op.Dilation)
			planar.Padding, planar.OutputPadding = inner(op.Padding), inner(op.OutputPadding)
			p.add(part, shape[0]*part.taps, p.sizes.Axes[1].In, len(rawmem.Bytes(planar.Kernel)), config,
				func(in, out ops.Spec, c kernel.Config) kernel.Program { return transposed.New(&planar, in, out, c) })
		})
	}

	phases, complete := transposed.PhasesOf(depth)
	for _, phase := range phases {
		add(&part{
			outputs: phase.Out, taps: phase.Taps,
			target: func(o int) int { return phase.First + o*depth.Stride },
			source: func(o, tap int) int { return kernel.Source(ops.PadConstant, phase.Position(o, tap), depth.In) },
		}, func() ops.AnyTensor {
			channel, perGroup := shape[1:].Len(), shape[0]/p.sizes.Groups
			if op.Layout == ops.NCHW {
				perGroup = 1 // Each channel's taps lie together.
			}
			return kernel.Pick(op.Kernel, ops.Shape{shape[0] * phase.Taps, shape[1], shape[3], shape[4]}, phase.LastTap*area,
				kernel.Step{Count: shape[0] / perGroup, Stride: perGroup * channel},
				kernel.Step{Count: phase.Taps, Stride: -phase.TapStep * area},
				kernel.Step{Count: perGroup, Stride: channel},
				kernel.Step{Count: shape[1], Stride: depth.Taps * area},
				kernel.Step{Count: area, Stride: 1})
		})
	}
	if !complete {
		// The other slices come from padding alone, which any finite weights turn into the bias.
		others := uncovered(phases, depth.Stride, depth.Out)
		add(&part{
			outputs: len(others), taps: 1,
			target: func(o int) int { return others[o] },
			source: func(int, int) int { return -1 },
		}, func() ops.AnyTensor {
			spec := op.Kernel.Spec()
			spec.Shape = ops.Shape{shape[0], shape[1], shape[3], shape[4]}
			zeros, _ := ops.New(spec) // It is smaller than the kernel.
			return zeros
		})
	}
	config.Scratch.Share(preparations...)
	p.reserve(config.Scratch)
	return p
}

// inner drops the entry for the depth from a list that may be empty.
func inner[T any](list []T) []T { return list[min(len(list), 1):] }

// uncovered lists the outputs that no phase gives.
func uncovered(phases []transposed.Phase, stride, outputs int) (others []int) {
	covered := make([]bool, outputs)
	for _, phase := range phases {
		for o := range phase.Out {
			covered[phase.First+o*stride] = true
		}
	}
	for o, is := range covered {
		if !is {
			others = append(others, o)
		}
	}
	return others
}
