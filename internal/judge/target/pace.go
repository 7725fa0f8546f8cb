package target

import (
	"time"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

// load is what makes a case slow: its multiply-adds, its input elements and its outputs.
type load [3]float64

func loadOf(c ops.Case, output ops.Spec) load {
	elements := 0
	for _, t := range catalog.TensorsOf(c) {
		elements += t.Spec().Shape.Len()
	}
	return load{catalog.Work(c), float64(elements), float64(output.Shape.Len())}
}

// large reports whether a case's size, and not a target's overhead, sets its time.
func (l load) large() bool { return l[0] > 1e6 || l[1]+l[2] > 5e4 }

// pace is how fast a target has answered.
type pace struct {
	// rates are the least time that an answer has taken for each unit of a load.
	// Each is an upper bound on the true rate, which no delay of one answer can raise.
	rates   [len(load{})]float64
	slowest time.Duration // of the answers to cases that are not large
}

func (p *pace) record(l load, took time.Duration) {
	for i, units := range l {
		rate := float64(took) / max(units, 1)
		if p.rates[i] == 0 || rate < p.rates[i] {
			p.rates[i] = rate
		}
	}
	if !l.large() {
		p.slowest = max(p.slowest, took)
	}
}

// estimate errs on the long side, but is zero before the first answer.
func (p *pace) estimate(l load) (total time.Duration) {
	for i, units := range l {
		total += time.Duration(p.rates[i] * units)
	}
	return total
}
