package winograd

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/winograd/scheme"
)

func portable() *routines {
	r := &routines{lanes: 1, least: 1, band: 32, cycles: 8}
	for _, s := range scheme.All {
		r.add(kernel.Generic, s,
			func(p *pass) { p.spreadGo(s) }, func(p *pass) { p.collectGo(s) }, func(p *pass) { p.finishGo(s) })
	}
	return r
}

// line has the channels of each element of a column or a row.
type line [scheme.MostPoints][]float32

func (p *pass) scatteredLine(l, length int) (elements line) {
	for i := range length {
		if at := p.grid.along.at[i] + p.grid.across.at[l]; at >= 0 {
			elements[i] = p.scattered[at:][:p.channels]
		} else {
			elements[i] = p.spare[:p.channels]
		}
	}
	return elements
}

func (p *pass) packedLine(l, length int) (elements line) {
	for i := range length {
		elements[i] = p.packed[i*p.step+l*p.pitch:][:p.channels]
	}
	return elements
}

func (p *pass) spreadGo(s *scheme.Scheme) {
	var memory valueMemory
	for l := range p.lines {
		inputs, points := p.scatteredLine(l, s.Points), p.packedLine(l, s.Points)
		apply(&s.Spread, &inputs, &points, &memory)
	}
}

func (p *pass) collectGo(s *scheme.Scheme) {
	var memory valueMemory
	for l := range p.lines {
		products, outputs := p.packedLine(l, s.Points), p.scatteredLine(l, s.Outputs)
		apply(&s.Collect, &products, &outputs, &memory)
		for _, product := range products[:s.Points] {
			peaks := p.peaks[:len(product)]
			for c, x := range product {
				peaks[c] = max(peaks[c], math.Float32bits(x)&math.MaxInt32)
			}
		}
	}
}

func (p *pass) finishGo(s *scheme.Scheme) {
	var memory valueMemory
	for l := range p.lines {
		products, outputs := p.packedLine(l, s.Points), p.scatteredLine(l, s.Outputs)
		apply(&s.Collect, &products, &outputs, &memory)
		for i, output := range outputs[:s.Outputs] {
			peaks, bias, keep := p.peaks[:len(output)], p.bias[:len(output)], p.grid.keep[l][i]
			for c, y := range output {
				bits := math.Float32bits(y+bias[c]) & keep
				peaks[c] = max(peaks[c], bits&math.MaxInt32)
				output[c] = min(max(math.Float32frombits(bits), p.limits[0]), p.limits[1])
			}
		}
	}
}

// valueMemory holds the values of a transform that are neither inputs nor results.
type valueMemory [scheme.MostValues - scheme.MostPoints][mostChannels]float32

// apply interprets a transform.
func apply(t *scheme.Transform, inputs, results *line, memory *valueMemory) {
	var values [scheme.MostValues][]float32
	copy(values[:], inputs[:t.Inputs])
	known, done := t.Inputs, 0
	for _, sum := range t.Sums {
		var total []float32
		if sum.IsResult {
			total = results[done]
			done++
		} else {
			total = memory[known-t.Inputs][:len(inputs[0])]
			values[known] = total
			known++
		}
		first := sum.Terms[0]
		if len(sum.Terms) == 1 {
			for c, x := range values[first.Value][:len(total)] {
				total[c] = float32(first.Factor) * x
			}
		}
		factor, partial := float32(first.Factor), values[first.Value]
		for _, term := range sum.Terms[1:] {
			combine(total, factor, partial, float32(term.Factor), values[term.Value])
			factor, partial = 1, total
		}
	}
}

// combine sets sum = a·x + b·y.
func combine(sum []float32, a float32, x []float32, b float32, y []float32) {
	x, y = x[:len(sum)], y[:len(sum)]
	for c := range sum {
		sum[c] = a*x[c] + b*y[c]
	}
}
