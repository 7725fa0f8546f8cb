package depthwise

import (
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
	stencil  func(*stencil) // optional
	// fullSweep says that sweep also takes directSlides, and strips of 4 and 5 for two blocks at once.
	fullSweep bool

	gatherNames   [len(gatherNames)]kernel.Name
	convolveNames map[convolveForm]kernel.Name
	scatterNames  [len(scatterNames)]kernel.Name
	sweepNames    map[slide]kernel.Name
	stencilNames  map[slide]kernel.Name
}

type convolveForm struct {
	paired bool
	slide  slide // zero for runs of one tap
}

var (
	portable = declare(kernel.Generic, routines{
		gather:   func(g *gathering) bool { gatherGo(g); return true },
		scatter:  func(s *scattering) bool { scatterGo(s); return true },
		convolve: convolveGo, sweep: sweepGo, stencil: stencilGo, fullSweep: true,
	}, nil)
	// vectorized has an entry from the file of each instruction set in this build.
	vectorized = map[kernel.ISA]routines{}
	wideName   = kernel.Declare(kernel.Generic, "depthwise/scatter-wide")
)

func routinesOf(isa kernel.ISA) routines {
	if r, ok := vectorized[isa]; ok {
		return r
	}
	return portable
}

// declare names the forms of the routines, which have a separate kernel for
// each of the unrolled slides.
func declare(isa kernel.ISA, r routines, unrolled []slide) routines {
	for form, name := range gatherNames {
		r.gatherNames[form] = kernel.Declare(isa, "depthwise/gather-"+name)
	}
	for form, name := range scatterNames {
		r.scatterNames[form] = kernel.Declare(isa, "depthwise/scatter-"+name)
	}
	r.convolveNames = map[convolveForm]kernel.Name{}
	for paired, name := range map[bool]string{false: "depthwise/convolve-f32", true: "depthwise/convolve-i8"} {
		r.convolveNames[convolveForm{paired: paired}] = kernel.Declare(isa, name)
		for _, s := range unrolled {
			r.convolveNames[convolveForm{paired, s}] = kernel.Declare(isa, fmt.Sprintf("%s-k%ds%d", name, s.run, s.stride))
		}
	}
	swept := slides[:]
	if r.fullSweep {
		swept = directSlides[:]
	}
	r.sweepNames = declareSlides(isa, "depthwise/sweep-f32", swept, unrolled != nil)
	if r.stencil != nil {
		r.stencilNames = declareSlides(isa, "depthwise/stencil-f32", directSlides[:], unrolled != nil)
	}
	return r
}

// declareSlides names a routine's kernel for each slide, which is the same one unless they are unrolled.
func declareSlides(isa kernel.ISA, routine string, all []slide, unrolled bool) map[slide]kernel.Name {
	names := map[slide]kernel.Name{}
	var name kernel.Name
	for _, s := range all {
		if unrolled {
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
	convolve, ok := r.convolveNames[convolveForm{c.paired, slide{c.run, c.stride}}]
	if !ok {
		convolve = r.convolveNames[convolveForm{paired: c.paired}]
	}
	switch {
	case w.scattering.form == scatterWide:
		scatter = wideName
	case w.buffered:
		scatter = r.scatterNames[w.scattering.form]
	}
	return r.gatherNames[w.gathering.form], convolve, scatter
}
