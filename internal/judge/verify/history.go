package verify

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
	"github.com/opexplorer/opexplorer/ops"
)

// history is what a failure needs to have run before its case.
type history uint8

const (
	noHistory     history = iota
	afterTwin             // a case of the same settings with other data
	afterPrevious         // the case that came before it in the run
	unknownHistory
)

func (h history) String() string {
	return [...]string{
		afterTwin:     "only after a case of the same shapes with other data, which is saved before it",
		afterPrevious: "only after another case, which is saved before it",
		unknownHistory: "in the run, but not on its own: it depends on earlier cases or on chance, " +
			"and only the same run may show it again",
	}[h]
}

// shrinkWithHistory finds out what a failure needs before it, and shrinks it with that.
func (v *Verifier) shrinkWithHistory(t *trial, p *property, o outcome, previous int) *Failure {
	h, first := v.historyOf(t, p, o, previous)
	var f *Failure
	if h != unknownHistory {
		t.cost = 0
		f = p.shrink(t, o.drawn, first)
	}
	if t.earlier != nil {
		// What a kernel remembers of the cases in between may have helped the shrunk one fail.
		if b := v.afresh(t, p, f.Case); b != nil && b.kind == first.kind {
			f.Message, f.Case.Note, f.Case.Got = b.message, b.message, b.got
		} else {
			f = nil
		}
	}
	if f == nil {
		f = p.failure(o.drawn, first)
	}
	f.history = h
	if t.earlier != nil {
		f.Earlier = new(t.earlier(f.Case))
		f.Earlier.Name, f.Earlier.Note = "", "The next case fails only after this one."
	}
	if h == afterTwin && first.got != nil {
		f.staleTensors = t.staleTensors(o.drawn, first.got) // A shrunk case fits many causes by chance.
	}
	return f
}

// historyOf runs a failing case afresh: alone, and then after one earlier case or
// another. It leaves the trial with the earlier case that makes it fail.
func (v *Verifier) historyOf(t *trial, p *property, o outcome, previous int) (history, *violation) {
	if o.violation.kind == Hang {
		return noHistory, o.violation // Waiting for it again would use up the time for shrinking.
	}
	if v.afresh(t, p, o.drawn) != nil || t.skipReason != nil || t.ctx.Err() != nil {
		return noHistory, o.violation
	}
	t.earlier = generate.Twin
	if b := v.afresh(t, p, o.drawn); b != nil && b.kind == o.violation.kind {
		return afterTwin, b
	}
	if previous >= 0 {
		before, err := v.redraw(previous)
		t.earlier = func(ops.Case) ops.Case { return before }
		if err == nil {
			if b := v.afresh(t, p, o.drawn); b != nil && b.kind == o.violation.kind {
				return afterPrevious, b
			}
		}
	}
	t.earlier = nil
	return unknownHistory, o.violation
}

// afresh checks a case on a Kernel that has forgotten the others. One that cannot
// be restarted gets a case of other shapes, which displaces what it keeps of the last.
func (v *Verifier) afresh(t *trial, p *property, c ops.Case) *violation {
	switch {
	case v.options.Restart != nil:
		v.options.Restart()
	case t.kernel != nil:
		for _, other := range p.taken {
			if generate.Cost(other) != generate.Cost(c) {
				_, _ = callKernel(t.ctx, t.kernel, other) // It is not under test.
			}
		}
	}
	return p.check(t, c)
}

// staleTensors returns the fewest tensors that make a wrong output of c right
// when they are taken from its twin, or nil.
func (t *trial) staleTensors(c ops.Case, got ops.AnyTensor) []string {
	var choices [][]string
	var constants []string
	for _, name := range catalog.Of(c).Tensors {
		choices = append(choices, []string{name})
		if catalog.Of(c).Role(name).IsConstant() {
			constants = append(constants, name)
		}
	}
	if constants != nil {
		choices = append(choices, constants)
	}
	tensors := catalog.TensorsOf(generate.Twin(c))
	for _, names := range choices {
		if slices.ContainsFunc(names, func(name string) bool { return tensors[name] == nil }) {
			continue
		}
		d := catalog.Open(c)
		for _, name := range names {
			d.Put(name, tensors[name])
		}
		mixed, err := d.Case(catalog.Readable)
		if err != nil {
			continue
		}
		if report, err := t.judge(mixed, t.cells(c), got); err == nil && report.OK() {
			return names
		}
	}
	return nil
}
