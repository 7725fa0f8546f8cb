package lesson

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/internal/format/tensorio"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/teach/exam"
	"github.com/opexplorer/opexplorer/ops"
)

// shown is a step, with what it takes to give it other numbers. It never changes once it is built.
type shown struct {
	Step
	own     block
	choices string // the alternatives that it has, spelled
	at      []int  // the selected output of a case
	// madeUp has, for each tensor whose numbers the file does not give, the step that brought it in.
	madeUp  map[string]int
	network *field.Network // of a stack
	remarks []string
}

// builder makes a step of a script that has no alternatives left.
type builder struct {
	*source
	script
	remarks []string
}

func (s *builder) show() (step *shown, err error) {
	step = &shown{Step: Step{Title: s.own[0].prose(), Say: s.own.get("say").prose()}, own: s.own}
	show := s.showCase
	if s.subject.key == "stack" {
		show = s.showStack
	}
	if err = show(step); err != nil {
		return nil, err
	}
	if step.View, err = viewOf(s.own.get("view"), &step.Step); err != nil {
		return nil, err
	}
	if step.Say == "" {
		return nil, s.own[0].errorf(`a step needs a "say:" line`)
	}
	step.remarks = s.remarks
	step.Question, err = question(s.own, step)
	if step.Question.AsksForCell() {
		step.Settings = withHiddenDefaults(step.Settings, step.Case)
	}
	return step, err
}

func (s *builder) checkKeys(others []string) error {
	known := slices.Concat(stepKeys, others)
	for _, e := range s.given {
		if !slices.Contains(known, e.key) {
			return e.errorf("unknown key %s; %s", words.Quote(e.key), param.Suggest(e.key, known))
		}
	}
	return nil
}

func (s *builder) showStack(step *shown) error {
	if err := s.checkKeys(nil); err != nil {
		return err
	}
	stack, err := field.Parse(s.subject.value)
	if err == nil {
		step.network, err = stack.Network()
	}
	if err != nil {
		return s.subject.errorf("%w", err)
	}
	if len(stack.Layers) == 0 {
		return s.subject.errorf("a stack needs at least one layer")
	}
	at, err := selection(s.own.get("select"), step.network.Levels[len(stack.Layers)].Size[:])
	if err != nil {
		return err
	}
	step.Stack, step.Cell = stack, ops.HW(at)
	return nil
}

func (s *builder) showCase(step *shown) error {
	o, err := catalog.Lookup(s.subject.value)
	if err != nil {
		return s.subject.errorf("%w", err)
	}
	if err = s.checkKeys(slices.Concat(param.Names(o.Draft().Settings()), o.Tensors, backwardKeys)); err != nil {
		return err
	}
	if step.Case, step.Settings, err = s.build(o); err != nil {
		return err
	}
	if s.given.first(backwardKeys...).line > 0 {
		if step.Case, err = s.turn(o, step.Case); err != nil {
			return err
		}
		step.Settings = slices.Insert(step.Settings, 0, catalog.Grad)
	}
	shape := catalog.Output(step.Case).Shape
	if step.at, err = selection(s.own.get("select"), shape); err != nil {
		return err
	}
	if _, err = exam.Value(step.Case, step.at); err != nil {
		return s.own[0].errorf("%w", err)
	}
	step.Offset, step.madeUp = shape.Offset(step.at...), map[string]int{}
	for name := range catalog.TensorsOf(step.Case) {
		switch e := s.given.get(name); {
		case e.line == 0:
			step.madeUp[name] = s.subject.step
		case tensorio.IsShape(s.locate(e.value)):
			step.madeUp[name] = e.step
		}
	}
	return nil
}

var backwardKeys = []string{catalog.Grad, catalog.Upstream}

// turn returns the gradient of a forward case.
func (s *builder) turn(o *catalog.Operator, forward ops.Case) (ops.Case, error) {
	grad, upstream := s.given.get(catalog.Grad), s.given.get(catalog.Upstream)
	settings, tensors := catalog.SettingsOf(forward), catalog.TensorsOf(forward)
	if grad.line > 0 {
		settings = append(settings, catalog.Setting{Name: catalog.Grad, Value: grad.value})
	}
	blamed := s.given.first(backwardKeys...)
	o, err := o.For(settings, upstream.line > 0)
	if err != nil {
		return forward, blamed.errorf("%w", err)
	}
	c, err := o.Complete(tensors, settings, s.limits)
	if err != nil {
		return c, blamed.errorf("%w", err)
	}
	if upstream.line == 0 {
		return c, nil
	}
	tensors = catalog.TensorsOf(c)
	if tensors[catalog.Upstream], err = s.load(o, upstream, settings); err != nil {
		return c, err
	}
	if c, err = o.Build(tensors, settings); err != nil {
		return c, upstream.errorf("%w", err)
	}
	return c, nil
}

// withHiddenDefaults adds the settings that decide a value, and that neither
// the grids nor custom would tell a student.
func withHiddenDefaults(names []string, c ops.Case) []string {
	deciding := []string{"mode", "input_zero_point", "kernel_zero_point"}
	if slices.Contains(names, "output_scale") {
		deciding = append(deciding, "input_scale", "kernel_scale", "output_zero_point", "rounding")
	}
	for _, p := range catalog.Open(c).Settings() {
		if !p.Idle && slices.Contains(deciding, p.Name) && !slices.Contains(names, p.Name) && p.Get() != "0" {
			names = append(names, p.Name)
		}
	}
	return names
}

// build takes the dimensions from the tensors, applies the settings, and then
// puts the tensors back, so that they hold the values that the file spells.
// A conflict between entries is blamed on the step's first line.
func (s *builder) build(o *catalog.Operator) (c ops.Case, names []string, err error) {
	var settings block
	var shaping []catalog.Setting
	for _, e := range s.given {
		if slices.Contains(o.Tensors, e.key) || slices.Contains(backwardKeys, e.key) {
			continue
		}
		settings, names = append(settings, e), slices.Insert(names, 0, e.key)
		if p, missing := param.Find(o.Params(), e.key); missing == nil && !p.Idle {
			shaping = append(shaping, catalog.Setting{Name: e.key, Value: e.value})
		}
	}
	tensors := catalog.Tensors{}
	for _, name := range o.Tensors {
		if e := s.given.get(name); e.line > 0 {
			if tensors[name], err = s.load(o, e, shaping); err != nil {
				return c, nil, err
			}
		}
	}
	d := o.Draft()
	var conflict error
	if len(tensors) > 0 {
		c, conflict = o.Complete(tensors, shaping, s.limits)
		if conflict != nil { // Numbers are taken for floats, which an operator on codes refuses.
			if err = s.giveTypes(o, tensors); err != nil {
				return c, nil, err
			}
			c, conflict = o.Complete(tensors, shaping, s.limits)
		}
		if conflict == nil {
			d = catalog.Open(c)
		}
	}
	d.Limits = s.limits
	for _, e := range settings {
		if err = d.Set(e.key, e.value); err != nil {
			return c, nil, e.errorf("%w", err)
		}
	}
	if conflict == nil {
		c, conflict = d.Case(catalog.Readable)
	}
	for _, name := range o.Tensors {
		t := tensors[name]
		if t == nil || conflict != nil {
			continue
		}
		if old := catalog.TensorsOf(c)[name]; old != nil {
			if t, err = catalog.Convert(t, old.Spec().DType); err != nil {
				return c, nil, s.given.get(name).errorf("%s: %w", name, err)
			}
		}
		c, conflict = catalog.Replace(c, name, t, s.limits)
	}
	if conflict != nil {
		return c, nil, s.own[0].errorf("%w", conflict)
	}
	return c, names, nil
}

// giveTypes gives the tensors that have no type of their own those that the settings call for.
func (s *builder) giveTypes(o *catalog.Operator, tensors catalog.Tensors) error {
	d := o.Draft()
	for _, e := range s.given {
		_ = d.Set(e.key, e.value) // Tensors are no settings, and a bad setting is reported when the case is built.
	}
	for _, form := range d.Forms() {
		if _, isUntyped := tensors[form.Name].(catalog.Untyped); !isUntyped {
			continue
		}
		t, err := catalog.Convert(tensors[form.Name], form.Spec.DType)
		if err != nil {
			return s.given.get(form.Name).errorf("%s: %w", form.Name, err)
		}
		tensors[form.Name] = catalog.Relabel(t, t.Spec().Shape, form.Spec.Quantization)
	}
	return nil
}

// locate returns the path of the file that a value names beside the lesson, or else the value.
func (src *source) locate(value string) string {
	beside := filepath.Join(filepath.Dir(src.path), value)
	if _, missing := os.Stat(beside); missing == nil {
		return beside
	}
	return value
}

func (s *builder) load(o *catalog.Operator, e entry, settings []catalog.Setting) (ops.AnyTensor, error) {
	text, hint := s.locate(e.value), o.Hint(e.key, settings)
	if tensorio.Exists(text) { // A shape is how lessons usually give a tensor, and needs no remark.
		hint.Remark = func(remark string) { s.remarks = append(s.remarks, remark) }
	}
	t, err := tensorio.Load(text, hint, s.limits)
	if err != nil {
		return nil, e.errorf("%s: %w", e.key, err)
	}
	return t, nil
}

// selection reads an index whose missing leading axes are 0.
func selection(e entry, shape ops.Shape) ([]int, error) {
	at := make([]int, len(shape))
	if e.line == 0 {
		return at, nil
	}
	given, err := param.Ints(e.value)
	if err != nil {
		return nil, e.errorf("select: %w", err)
	}
	outside := len(given) > len(at)
	if !outside {
		copy(at[len(at)-len(given):], given)
	}
	for axis, i := range at {
		outside = outside || i < 0 || i >= shape[axis]
	}
	if outside {
		return nil, e.errorf("select %s lies outside the output, which is %s; indexes count from 0",
			words.Quote(e.value), shape)
	}
	return at, nil
}
