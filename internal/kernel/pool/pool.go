// Package pool runs max and average pooling.
//
// To fold some taps is to take their maximum, or their sum. Only taps inside the
// input are visited, so padding costs neither time nor memory.
//
// An image is a stack of planes whose pixels have some lanes: a plane for each
// channel and one lane under NCHW, and a lane for each channel under NHWC.
package pool

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

// program is one pass, or two of which the first leaves partial results.
type program struct {
	passes  []*pass
	partial []byte
	info    kernel.Info
}

// NewMax prepares a checked max pooling.
func NewMax(op *ops.MaxPool2D, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	g, _ := op.Geometry(inputs...)
	return newProgram(shapeOf(g, op.Layout, false), chooseLoops(config.ISA, output.DType, false), config)
}

// NewAverage prepares a checked average pooling.
func NewAverage(op *ops.AvgPool2D, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	g, _ := op.Geometry(inputs...)
	return newProgram(shapeOf(g, op.Layout, op.CountIncludePad), chooseLoops(config.ISA, output.DType, true), config)
}

// shape is a pooling, whatever its elements and its kind.
type shape struct {
	planes, lanes int
	down, across  axis
}

func shapeOf(g ops.Geometry, layout ops.Layout, includePad bool) shape {
	s := shape{lanes: 1, down: newAxis(window.Along(g, 0), includePad), across: newAxis(window.Along(g, 1), includePad)}
	if layout == ops.NHWC {
		s.lanes = g.Channels
	}
	s.planes = g.Batch * g.Channels / s.lanes
	return s
}

func newProgram(s shape, l loops, config kernel.Config) kernel.Program {
	p := &program{}
	if first, second, ok := s.splitGlobal(l); ok {
		kernel.Reserve(config.Scratch, &p.partial, first.planes*first.down.out*first.lanes*l.size)
		p.passes = append(p.passes, newPass(first, l, config))
		s = second
	}
	p.passes = append(p.passes, newPass(s, l, config))
	for _, pass := range p.passes {
		pass.describe(&p.info)
	}
	return p
}

func (p *program) Info() kernel.Info { return p.info }

func (p *program) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	src, last := rawmem.Bytes(inputs[0]), len(p.passes)-1
	if last > 0 {
		p.passes[0].run(p.partial, src)
		src = p.partial
	}
	p.passes[last].run(rawmem.Bytes(output), src)
	return nil
}
