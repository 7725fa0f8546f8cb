package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/kernel/winograd/scheme"
)

func winogradRoutines() {
	for _, s := range scheme.All {
		winogradSpread(s)
		winogradCollect(s)
		winogradFinish(s)
	}
}

// The registers of a pass. Element i of its scattered line is at passPointers[i]. It prefetches nothing.
const (
	passArgument, passGrid, passLine, passPackedLine, passStep = "R0", "R1", "R2", "R3", "R4"
	passOffset, passLastOffset, passPacked                     = "R5", "R6", "R7" // in bytes of a line's channels
	passPeaks, passBias, passKeep                              = "R8", "R9", "R10"
)

var passPointers = []string{"R11", "R12", "R13", "R14", "R15", "R16", "R19", "R20", "R21", "R22", "R23"}

// pass is a routine in progress, which loops over the lines, and within each over strips of channels.
type pass struct {
	transform *scheme.Transform
	free      []int           // vectors
	constants map[float64]int // by magnitude
}

func newPass(name string, t *scheme.Transform) *pass {
	routineOf(name, "p *pass")
	p := &pass{transform: t, constants: map[float64]int{}}
	for v := range 32 {
		p.free = append(p.free, v)
	}
	for _, size := range t.Constants() {
		p.constants[size] = p.take()
		splat(p.constants[size], size)
	}
	for _, field := range [][2]string{
		{"grid", passGrid}, {"packed", passPackedLine}, {"step", passStep}, {"channels", passLastOffset},
		{"peaks", passPeaks}, {"bias", passBias},
	} {
		op("MOVD pass_%s(%s), %s", field[0], passArgument, field[1])
	}
	op("LSL $2, %s", passStep)
	op("SUB $%d, %s", lanes, passLastOffset)
	op("LSL $2, %s", passLastOffset)
	return p
}

func (p *pass) take() int {
	v := p.free[0]
	p.free = p.free[1:]
	return v
}

func (p *pass) release(v int) { p.free = slices.Insert(p.free, 0, v) }

// eachStrip emits the loops around body and ends the routine, whose scattered lines have a length.
func (p *pass) eachStrip(length int, body func()) {
	const across, scattered, spare = "R24", "R25", scratch
	top := newLabel("line")
	op("MOVD ZR, %s", passLine)
	op("ADD $grid_keep, %s, %s", passGrid, passKeep)
	mark(top)
	op("ADD %s<<3, %s, %s", passLine, passGrid, across)
	op("MOVD grid_across(%s), %[1]s", across)
	op("MOVD pass_scattered(%s), %s", passArgument, scattered)
	op("MOVD pass_spare(%s), %s", passArgument, spare)
	for i, pointer := range passPointers[:length] {
		op("MOVD (grid_along+%d)(%s), %s", 8*i, passGrid, pointer)
		op("ADDS %s, %s", across, pointer)
		op("ADD %s<<2, %s, %[1]s", pointer, scattered)
		op("CSEL MI, %s, %s, %[2]s", spare, pointer)
	}
	overlapping(passOffset, passLastOffset, vectorSize, func() {
		op("ADD %s, %s, %s", passOffset, passPackedLine, passPacked)
		body()
	})
	op("ADD $%d, %s", 4*scheme.MostOutputs, passKeep)
	op("MOVD pass_pitch(%s), %s", passArgument, scratch)
	op("ADD %s<<2, %s", scratch, passPackedLine)
	op("MOVD pass_lines(%s), %s", passArgument, scratch)
	op("ADD $1, %s", passLine)
	op("CMP %s, %s", scratch, passLine)
	op("BLT %s", top)
	op("RET")
}

// load reads the strip from an array of channels, and store writes it.
func (p *pass) load(array string) int {
	v := p.take()
	op("ADD %s, %s, %s", passOffset, array, scratch)
	op("FMOVQ (%s), F%d", scratch, v)
	return v
}

func (p *pass) store(v int, array string) {
	op("ADD %s, %s, %s", passOffset, array, scratch)
	op("FMOVQ F%d, (%s)", v, scratch)
	p.release(v)
}

func (p *pass) loadPacked() []int {
	line := make([]int, p.transform.Inputs)
	for i := range line {
		line[i] = p.take()
		op("VLD1.P (%s)(%s), [V%d.S4]", passPacked, passStep, line[i])
	}
	return line
}

// raise raises a peak to the magnitude of x.
func (p *pass) raise(peak, x int) {
	magnitude := p.take()
	lanewise("fabs", magnitude, x)
	update("VUMAX", "S4", magnitude, peak)
	p.release(magnitude)
}

// apply releases the inputs, and hands over each result in a vector of its own.
func (p *pass) apply(values []int, result func(i, y int)) {
	results := 0
	for _, sum := range p.transform.Sums {
		total := p.sum(sum.Terms, values)
		if sum.IsResult {
			result(results, total)
			results++
		} else {
			values = append(values, total)
		}
	}
}

func (p *pass) sum(terms []scheme.Term, values []int) int {
	partial := values[terms[0].Value]
	total := partial
	if !terms[0].LastUse {
		total = p.take()
	}
	if factor := terms[0].Factor; factor != 1 {
		lanewise("fmul", total, partial, p.constants[factor])
		partial = total
	}
	for _, term := range terms[1:] {
		plain, fused := "fadd", "fmla"
		if term.Factor < 0 {
			plain, fused = "fsub", "fmls"
		}
		if size := math.Abs(term.Factor); size == 1 {
			lanewise(plain, total, partial, values[term.Value])
		} else {
			if partial != total {
				move(total, partial)
			}
			lanewise(fused, total, values[term.Value], p.constants[size])
		}
		partial = total
		if term.LastUse {
			p.release(values[term.Value])
		}
	}
	return total
}

func winogradSpread(s *scheme.Scheme) {
	p := newPass(fmt.Sprint("spread", s), &s.Spread)
	p.eachStrip(s.Points, func() {
		var inputs []int
		for _, pointer := range passPointers[:s.Points] {
			inputs = append(inputs, p.load(pointer))
		}
		p.apply(inputs, func(_, x int) {
			op("VST1.P [V%d.S4], (%s)(%s)", x, passPacked, passStep)
			p.release(x)
		})
	})
}

func winogradCollect(s *scheme.Scheme) {
	p := newPass(fmt.Sprint("collect", s), &s.Collect)
	p.eachStrip(s.Outputs, func() {
		peak, products := p.load(passPeaks), p.loadPacked()
		for _, x := range products {
			p.raise(peak, x)
		}
		p.store(peak, passPeaks)
		p.apply(products, func(i, y int) { p.store(y, passPointers[i]) })
	})
}

func winogradFinish(s *scheme.Scheme) {
	p := newPass(fmt.Sprint("finish", s), &s.Collect)
	const keepAt = "R24"
	lo, hi := p.take(), p.take()
	op("ADD $pass_limits, %s, %s", passArgument, scratch)
	op("VLD2R (%s), %s", scratch, list(lo, 2, "S4"))
	p.eachStrip(s.Outputs, func() {
		peak, bias, keep := p.load(passPeaks), p.load(passBias), p.take()
		op("MOVD %s, %s", passKeep, keepAt)
		p.apply(p.loadPacked(), func(i, y int) {
			lanewise("fadd", y, y, bias)
			op("VLD1R.P 4(%s), [V%d.S4]", keepAt, keep)
			update("VAND", "B16", keep, y)
			p.raise(peak, y)
			clamp(y, y, lo, hi)
			p.store(y, passPointers[i])
		})
		p.store(peak, passPeaks)
	})
}
