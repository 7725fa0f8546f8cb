package main

import (
	"fmt"
	"math"
)

// A row of a panel of package winograd.
const (
	panelVectors = 4
	panelRow     = panelVectors * vectorSize
)

func winogradRoutines() {
	for _, s := range []scheme{{2, spread2, collect2}, {4, spread4, collect4}} {
		s.input()
		s.output()
	}
}

// scheme is F(side,3). Its functions transform the line that begins at V0 into
// the one at V(transformed), and may overwrite the four vectors from evenA on.
// Its routines prefetch nothing, and so ignore their argument ahead.
type scheme struct {
	side            int
	spread, collect func(combiner)
}

const transformed, evenA, oddA, evenB, oddB = 6, 12, 13, 14, 15

// term is a coefficient times a vector.
type term struct {
	coefficient float64
	vector      int
}

// combiner sets a vector to a sum of terms, the first of which is positive.
type combiner func(dst int, terms ...term)

// The points of F(4,3) are 0, ±near, ±far and ∞.
const near, far = 0.625, 1.5

func spread2(set combiner) {
	set(transformed, term{1, 2}, term{-1, 0})
	set(transformed+1, term{1, 2}, term{1, 1})
	set(transformed+2, term{1, 2}, term{-1, 1})
	set(transformed+3, term{1, 3}, term{-1, 1})
}

func collect2(set combiner) {
	set(transformed, term{1, 1}, term{1, 2}, term{1, 0})
	set(transformed+1, term{1, 1}, term{-1, 2}, term{1, 3})
}

func spread4(set combiner) {
	for i := range 2 {
		set(evenA+i, term{1, 4 - i}, term{-far * far, 2 - i})
		set(evenB+i, term{1, 4 - i}, term{-near * near, 2 - i})
		set(transformed+5*i, term{1, 4 + i}, term{-near*near - far*far, 2 + i}, term{near * near * far * far, i})
	}
	for i, sign := range []float64{1, -1} {
		set(transformed+1+i, term{1, evenA}, term{sign * near, oddA})
		set(transformed+3+i, term{1, evenB}, term{sign * far, oddB})
	}
}

func collect4(set combiner) {
	for i, sign := range []float64{1, -1} {
		set(evenA+i, term{1, 1}, term{sign, 2})
		set(evenB+i, term{1, 3}, term{sign, 4})
	}
	set(transformed, term{1, 0}, term{1, evenA}, term{1.0 / 4, evenB})
	set(transformed+1, term{near, oddA}, term{far / 4, oddB})
	set(transformed+2, term{near * near, evenA}, term{far * far / 4, evenB})
	set(transformed+3, term{1, 5}, term{near * near * near, oddA}, term{far * far * far / 4, oddB})
}

// combinerFor loads the coefficients of a transform, from V31 down.
func combinerFor(transform func(combiner)) combiner {
	vectors := map[float64]int{}
	transform(func(_ int, terms ...term) {
		for _, t := range terms {
			if size := math.Abs(t.coefficient); size != 1 && vectors[size] == 0 {
				next := 31 - len(vectors)
				vectors[size] = next
				splat(next, size)
			}
		}
	})
	return func(dst int, terms ...term) {
		sum := terms[0].vector
		if c := terms[0].coefficient; c != 1 {
			lanewise("fmul", dst, sum, vectors[c])
			sum = dst
		}
		for _, t := range terms[1:] {
			plain, fused := "fadd", "fmla"
			if t.coefficient < 0 {
				plain, fused = "fsub", "fmls"
			}
			if size := math.Abs(t.coefficient); size == 1 {
				lanewise(plain, dst, sum, t.vector)
			} else {
				if sum != dst {
					move(dst, sum)
				}
				lanewise(fused, dst, t.vector, vectors[size])
			}
			sum = dst
		}
	}
}

// input transforms four channels at a time: the columns into scratch memory, then the rows.
func (s scheme) input() {
	routineOf(fmt.Sprint("input", s.side),
		"tile *float32, pitch int, pixels **float32, depth, ahead int, scratch *float32")
	const tile, pitch, pixels, last, memory, channel, to = "R0", "R1", "R2", "R3", "R5", "R6", "R7"
	n, set := s.side+2, combinerFor(s.spread)
	op("LSL $2, %s", pitch)
	op("SUB $%d, %s", lanes, last)
	overlapping(channel, last, lanes, func() {
		for j := range n {
			for i := range n {
				op("MOVD %d(%s), %s", 8*(i*n+j), pixels, scratch)
				op("ADD %s<<2, %s", channel, scratch)
				op("FMOVQ (%s), F%d", scratch, i)
			}
			s.spread(set)
			for i := range n {
				op("FMOVQ F%d, %d(%s)", transformed+i, (i*n+j)*vectorSize, memory)
			}
		}
		op("ADD %s<<2, %s, %s", channel, tile, to)
		for i := range n {
			for j := 0; j < n; j += 2 {
				op("FLDPQ %d(%s), (F%d, F%d)", (i*n+j)*vectorSize, memory, j, j+1)
			}
			s.spread(set)
			for j := range n {
				op("VST1.P [V%d.S4], (%s)(%s)", transformed+j, to, pitch)
			}
		}
	})
	op("RET")
}

// output transforms four filters at a time: the columns in place, then the rows.
func (s scheme) output() {
	routineOf(fmt.Sprint("output", s.side),
		"pixels **float32, first, ahead int, keep *uint32, products, bias, limits *float32, peaks *uint32")
	const pixels, offset, keep, products, biases, limits, peaks = "R0", "R1", "R3", "R4", "R5", "R6", "R7"
	const quarters, keepAt = "R8", "R9"
	const lo, hi, bias, productPeak, outputPeak, spare = 16, 17, 18, 19, 20, 21
	n, set := s.side+2, combinerFor(s.collect)
	raise := func(peak, v int) {
		lanewise("fabs", spare, v)
		update("VUMAX", "S4", spare, peak)
	}
	op("VLD2R (%s), %s", limits, list(lo, 2, "S4"))
	op("LSL $2, %s", offset)
	op("MOVD $%d, %s", panelVectors, quarters)
	repeat("quarter", quarters, func() {
		op("FMOVQ.P %d(%s), F%d", vectorSize, biases, bias)
		op("FMOVQ (%s), F%d", peaks, productPeak)
		op("FMOVQ %d(%s), F%d", panelRow, peaks, outputPeak)
		for j := range n {
			for i := range n {
				op("FMOVQ %d(%s), F%d", (i*n+j)*panelRow, products, i)
				raise(productPeak, i)
			}
			s.collect(set)
			for i := range s.side {
				op("FMOVQ F%d, %d(%s)", transformed+i, (i*n+j)*panelRow, products)
			}
		}
		op("MOVD %s, %s", keep, keepAt)
		for i := range s.side {
			for j := range n {
				op("FMOVQ %d(%s), F%d", (i*n+j)*panelRow, products, j)
			}
			s.collect(set)
			for j := range s.side {
				y := transformed + j
				lanewise("fadd", y, y, bias)
				op("VLD1R.P 4(%s), [V%d.S4]", keepAt, spare)
				update("VAND", "B16", spare, y)
				raise(outputPeak, y)
				clamp(y, y, lo, hi)
				op("MOVD %d(%s), %s", 8*(i*s.side+j), pixels, scratch)
				op("ADD %s, %s", offset, scratch)
				op("FMOVQ F%d, (%s)", y, scratch)
			}
		}
		op("FMOVQ F%d, %d(%s)", outputPeak, panelRow, peaks)
		op("FMOVQ.P F%d, %d(%s)", productPeak, vectorSize, peaks)
		op("ADD $%d, %s", vectorSize, products)
		op("ADD $%d, %s", vectorSize, offset)
	})
	op("RET")
}
