package dynamic

import (
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/parallel"
	"github.com/opexplorer/opexplorer/ops"
)

// taskFloats take a microsecond or two, the least worth giving to a thread.
const taskFloats = 1 << 13

// Gauge finds the steps of each image of a batch.
type Gauge struct {
	Quantizer
	Steps []Steps // as Measure leaves them

	size    int          // of an image
	parts   int          // of an image, each of up to taskFloats
	perTask int          // parts
	bounds  [][2]float32 // of each part
	team    *parallel.Team
	input   []float32 // during Measure
}

// NewGauge prepares for a tensor whose first axis counts the images.
func NewGauge(rule ops.Dynamic, input ops.Shape, config kernel.Config) *Gauge {
	g := &Gauge{Quantizer: NewQuantizer(rule, config), size: input[1:].Len()}
	g.parts, g.perTask = intmath.CeilDiv(g.size, taskFloats), max(taskFloats/g.size, 1)
	g.team = parallel.NewTeam(min(config.Threads, input.Len()/(2*taskFloats)))
	kernel.Reserve(config.Scratch, &g.Steps, input[0])
	kernel.Reserve(config.Scratch, &g.bounds, input[0]*g.parts)
	return g
}

// Kernel returns the name of the routines planned.
func (g *Gauge) Kernel() kernel.Name { return g.Name(g.size) }

// Measure sets the Steps.
func (g *Gauge) Measure(input []float32) {
	g.input = input
	g.team.Run(g, g.tasks())
	g.input = nil
	for image := range g.Steps {
		var lo, hi float32
		for _, b := range g.bounds[image*g.parts:][:g.parts] {
			lo, hi = min(lo, b[0]), max(hi, b[1])
		}
		g.Steps[image] = stepsFor(g.rule, lo, hi)
	}
}

func (g *Gauge) tasks() int { return intmath.CeilDiv(len(g.bounds), g.perTask) }

// partsOf returns the first part of a task, and one past its last.
func (g *Gauge) partsOf(task int) (first, end int) {
	return task * g.perTask, min((task+1)*g.perTask, len(g.bounds))
}

// span returns where a part lies in the input.
func (g *Gauge) span(part int) (start, end int) {
	image, within := part/g.parts*g.size, part%g.parts
	return image + within*g.size/g.parts, image + (within+1)*g.size/g.parts
}

// Do implements [parallel.Job].
func (g *Gauge) Do(_, task int) {
	for part, last := g.partsOf(task); part < last; part++ {
		start, end := g.span(part)
		g.bounds[part] = [2]float32{}
		g.widen(&g.bounds[part], g.input[start:end])
	}
}
