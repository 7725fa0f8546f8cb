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
	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

// program is some passes, of which each but the last leaves partial results for the next.
type program struct {
	passes   []*pass
	partials [][]byte
	info     kernel.Info
}

// NewMax prepares a checked max pooling.
func NewMax(s spatial.Sizes, layout ops.Layout, dtype ops.DType, config kernel.Config) kernel.Program {
	shapes := shapesOf(s, layout, false)
	if l := quadLoops[dtype].For(config.ISA); l.fold != nil && shapes[len(shapes)-1].lanes%quad == 0 {
		for i := range shapes {
			shapes[i].lanes /= quad
		}
		return newProgram(shapes, l, config)
	}
	return newProgram(shapes, chooseLoops(config.ISA, dtype, false), config)
}

// NewAverage prepares a checked average pooling of floats.
func NewAverage(
	s spatial.Sizes, layout ops.Layout, includePad bool, dtype ops.DType, config kernel.Config,
) kernel.Program {
	return newProgram(shapesOf(s, layout, includePad), chooseLoops(config.ISA, dtype, true), config)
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

// shapesOf pools three axes in two steps. The first takes each slice for a pixel of many
// lanes, and folds the depth. The second takes each slice that it leaves for a plane.
func shapesOf(sizes spatial.Sizes, layout ops.Layout, includePad bool) []shape {
	planar := shapeOf(sizes.Geometry(), layout, includePad)
	if len(sizes.Axes) < 3 {
		return []shape{planar}
	}
	depth := sizes.Axes[0]
	slices := shape{
		planes: planar.planes, lanes: planar.down.in * planar.across.in * planar.lanes,
		down: newAxis(depth, includePad), across: chunks(1, 1, 1),
	}
	planar.planes *= depth.Out
	if depth.Taps == 1 && depth.Out == depth.In {
		return []shape{planar}
	}
	return []shape{slices, planar}
}

func newProgram(shapes []shape, l loops, config kernel.Config) kernel.Program {
	last := len(shapes) - 1
	if first, second, ok := shapes[last].splitGlobal(l); ok {
		shapes = append(shapes[:last], first, second)
	}
	p := &program{partials: make([][]byte, len(shapes)-1)}
	for i, s := range shapes {
		if i < len(p.partials) {
			kernel.Reserve(config.Scratch, &p.partials[i], s.planes*s.down.out*s.across.out*s.lanes*l.size)
		}
		p.passes = append(p.passes, newPass(s, l, config))
		p.passes[i].describe(&p.info)
	}
	return p
}

func (p *program) Info() kernel.Info { return p.info }

func (p *program) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	src := rawmem.Bytes(inputs[0])
	for i, partial := range p.partials {
		p.passes[i].run(partial, src)
		src = partial
	}
	p.passes[len(p.partials)].run(rawmem.Bytes(output), src)
	return nil
}
