// Command winograd writes the x86 routines of package winograd, whose
// portable twins define the arguments and the layouts.
package main

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
	"github.com/opexplorer/opexplorer/internal/kernel/winograd/scheme"
)

//go:generate go run .

var w *x86.Asm

func main() {
	for w = range x86.Files("winograd", x86.AVX2, x86.AVX512) {
		for _, s := range scheme.All {
			spread(s)
			collect(s)
			finish(s)
		}
	}
}

func spread(s *scheme.Scheme) {
	p := newPass("spread"+s.String(), "multiplies scattered lines by Bᵀ.")
	t := newTranslator(&s.Spread, 0)
	p.eachStrip(s.Points, true, func() {
		t.apply(
			func(i int) x86.Vec { return p.load(p.scattered(i)) },
			func(_ int, x x86.Vec) { p.store(x, p.nextPacked()) })
	})
}

func collect(s *scheme.Scheme) {
	p := newPass("collect"+s.String(), "multiplies packed lines by Aᵀ.")
	t, peaks := newTranslator(&s.Collect, 3), w.Copy(p.Field("peaks"))
	raise := newRaiser()
	p.eachStrip(s.Outputs, false, func() {
		peak, products := p.load(p.channelOf(peaks)), p.loadPacked(s.Points)
		for _, x := range products {
			raise(peak, x)
		}
		p.store(peak, p.channelOf(peaks))
		t.apply(
			func(i int) x86.Vec { return products[i] },
			func(i int, y x86.Vec) { p.store(y, p.scattered(i)) })
	})
}

func finish(s *scheme.Scheme) {
	p := newPass("finish"+s.String(), "turns packed lines into outputs.")
	t, peaks, biases := newTranslator(&s.Collect, 6), w.Copy(p.Field("peaks")), w.Copy(p.Field("bias"))
	raise := newRaiser()
	keep := w.GP64()
	w.LEAQ(p.grid().Field("keep"), keep)
	p.afterLine = func() { w.ADDQ(x86.Imm(4*scheme.MostOutputs), keep) }
	lo, hi := p.Field("limits"), p.Field("limits").Offset(4)
	p.eachStrip(s.Outputs, true, func() {
		products := p.loadPacked(s.Points)
		var outputs []x86.Vec
		t.apply(
			func(i int) x86.Vec { return products[i] },
			func(_ int, y x86.Vec) { outputs = append(outputs, y) })
		peak, bias := p.load(p.channelOf(peaks)), p.load(p.channelOf(biases))
		least, most := w.Broadcast(lo), w.Broadcast(hi)
		for i, y := range outputs {
			w.VADDPS(bias, y, y)
			w.VANDPS(w.Broadcast(x86.At(keep, 4*i)), y, y)
			raise(peak, y)
			w.Clamp(y, least, most, y)
			p.store(y, p.scattered(i))
		}
		p.store(peak, p.channelOf(peaks))
	})
}

// newRaiser returns a function that raises a peak to the magnitude of x.
func newRaiser() func(peak, x x86.Vec) {
	allButSign := w.LoadVec(w.Constant(math.MaxInt32))
	return func(peak, x x86.Vec) {
		magnitude := w.Vec()
		w.VANDPS(allButSign, x, magnitude)
		w.VPMAXUD(magnitude, peak, peak)
	}
}
