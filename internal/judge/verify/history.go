package verify

import (
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
	"github.com/opexplorer/opexplorer/ops"
)

// history is what a failure needs to have run before its case, as words for Failure.When.
type history string

const (
	noHistory      history = ""
	afterTwin      history = "only after a case of the same shapes with other data, which is saved before it"
	afterPrevious  history = "only after another case, which is saved before it"
	unknownHistory history = "in the run, but not on its own: it depends on earlier cases or on chance, " +
		"and only the same run may show it again"
)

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
		if b := v.afresh(t, p, f.Case); b.is(first.kind) {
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
		f.StaleCause = t.staleCause(o.drawn, first.got) // A shrunk case fits many causes by chance.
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
	if b := v.afresh(t, p, o.drawn); b.is(o.violation.kind) {
		return afterTwin, b
	}
	if previous >= 0 {
		if before, err := v.redraw(previous); err == nil {
			t.earlier = func(ops.Case) ops.Case { return before }
			if b := v.afresh(t, p, o.drawn); b.is(o.violation.kind) {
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

// staleCause names the fewest tensors that make a wrong output of c right when
// they are taken from its twin, or returns "".
func (t *trial) staleCause(c ops.Case, got ops.AnyTensor) string {
	o, twin := catalog.Of(c), catalog.TensorsOf(generate.Twin(c))
	var choices [][]string
	var constants []string
	for _, name := range o.Tensors {
		choices = append(choices, []string{name})
		if o.Role(name).IsConstant() {
			constants = append(constants, name)
		}
	}
	for _, names := range append(choices, constants) {
		if names == nil || slices.ContainsFunc(names, func(name string) bool { return twin[name] == nil }) {
			continue
		}
		d := catalog.Open(c)
		for _, name := range names {
			d.Put(name, twin[name])
		}
		mixed, err := d.Case(catalog.Readable)
		if err != nil {
			continue
		}
		if report, err := t.judge(mixed, got); err == nil && report.OK() {
			return "the output is right for the earlier case's " + strings.Join(names, " and ")
		}
	}
	return ""
}
