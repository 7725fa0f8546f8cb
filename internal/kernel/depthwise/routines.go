package depthwise

import (
	"cmp"
	"fmt"

	"github.com/opexplorer/opexplorer/internal/kernel"
)

// routines is what an instruction set supplies.
type routines struct {
	// gather and scatter report whether they did any of the work themselves, and
	// did not leave it all to their portable twins.
	gather   func(*gathering) bool
	convolve func(*convolution)
	scatter  func(*scattering) bool
	sweep    func(*sweep)
	// stencils may be empty. The last has a cell's lanes; one before it is wider, and takes only a period of 1.
	stencils []stencilKernel

	// strip is the columns that convolve and sweep compute at once; they also take one fewer.
	strip int
	// pairedStrip, unless 0, is the same for a sweep of two blocks at once.
	pairedStrip int
	// tallStrip and shortStrip are the rows that stencil can compute at once.
	tallStrip, shortStrip int

	gatherNames   [len(gatherNames)]kernel.Name
	convolveNames map[bool]map[slide]kernel.Name // by paired; the zero slide for runs of one tap
	scatterNames  [len(scatterNames)]kernel.Name
	sweepNames    map[slide]kernel.Name
}

var (
	portable = declare(kernel.Generic, routines{
		gather:   func(g *gathering) bool { gatherGo(g); return true },
		scatter:  func(s *scattering) bool { scatterGo(s); return true },
		convolve: convolveGo, sweep: sweepGo, stencils: []stencilKernel{declareStencil(kernel.Generic, stencilGo)},
		strip: 8, pairedStrip: 5, tallStrip: 7, shortStrip: 4,
	})
	table    = kernel.Table[*routines]{kernel.Generic: portable}
	wideName = kernel.Declare(kernel.Generic, "depthwise/scatter-wide")
)

// declare names the forms of the routines.
func declare(isa *kernel.ISA, r routines) *routines {
	for form, name := range gatherNames {
		r.gatherNames[form] = kernel.Declare(isa, "depthwise/gather-"+name)
	}
	for form, name := range scatterNames {
		r.scatterNames[form] = kernel.Declare(isa, "depthwise/scatter-"+name)
	}
	r.convolveNames = map[bool]map[slide]kernel.Name{}
	for paired, name := range map[bool]string{false: "depthwise/convolve-f32", true: "depthwise/convolve-i8"} {
		r.convolveNames[paired] = declareSlides(isa, name, append([]slide{{}}, slides...))
	}
	r.sweepNames = declareSlides(isa, "depthwise/sweep-f32", slides)
	return &r
}

// declareSlides names a routine's kernel for each slide. Assembly is unrolled
// for each, while one Go loop serves them all.
func declareSlides(isa *kernel.ISA, routine string, all []slide) map[slide]kernel.Name {
	names := map[slide]kernel.Name{}
	var name kernel.Name
	for _, s := range all {
		if isa != kernel.Generic && s != (slide{}) {
			name = kernel.Declare(isa, fmt.Sprintf("%s-k%ds%d", routine, s.run, s.stride))
		} else if name == 0 {
			name = kernel.Declare(isa, routine)
		}
		names[s] = name
	}
	return names
}

// namesOf returns the kernels that a worker calls. It has no scatter unless it is buffered.
func (r *routines) namesOf(w *worker) (gather, convolve, scatter kernel.Name) {
	c := &w.convolution
	convolve = cmp.Or(r.convolveNames[c.paired][slide{c.run, c.stride}], r.convolveNames[c.paired][slide{}])
	switch {
	case w.scattering.form == scatterWide:
		scatter = wideName
	case w.buffered:
		scatter = r.scatterNames[w.scattering.form]
	}
	return r.gatherNames[w.gathering.form], convolve, scatter
}
