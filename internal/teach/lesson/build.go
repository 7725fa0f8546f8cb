package lesson

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/internal/format/tensorio"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// setup is what one step hands on to the next.
type setup struct {
	path    string
	limits  limit.Limits
	subject entry // the latest op or stack
	given   block // its tensors and settings
	remarks []string
}

func (s *setup) step(b block) (Step, error) {
	step := Step{Title: b[0].prose(), Say: b.get("say").prose()}
	if err := s.update(b); err != nil {
		return step, err
	}
	show := s.showCase
	if s.subject.key == "stack" {
		show = s.showStack
	}
	answers, err := show(&step, b)
	if err != nil {
		return step, err
	}
	if step.View, err = viewOf(b.get("view"), &step); err != nil {
		return step, err
	}
	if step.Say == "" {
		return step, b[0].errorf(`a step needs a "say:" line`)
	}
	step.Question, err = question(b, answers)
	return step, err
}

// update starts afresh at an op or a stack, and otherwise changes what the last step had.
func (s *setup) update(b block) error {
	op, stack := b.get("op"), b.get("stack")
	switch {
	case op.line > 0 && stack.line > 0:
		return stack.errorf("a step shows an op or a stack, not both")
	case op.line > 0 || stack.line > 0:
		s.subject, s.given = cmp.Or(op, stack), nil
	case s.subject.line == 0:
		return b[0].errorf(`the first step needs an "op:" or a "stack:" line`)
	}
	for _, e := range b {
		if !slices.Contains(stepKeys, e.key) {
			s.given = append(slices.DeleteFunc(s.given, func(old entry) bool { return old.key == e.key }), e)
		}
	}
	return nil
}

func (s *setup) checkKeys(others []string) error {
	known := slices.Concat(stepKeys, others)
	for _, e := range s.given {
		if !slices.Contains(known, e.key) {
			return e.errorf("unknown key %s; %s", words.Quote(e.key), words.Suggest(e.key, known))
		}
	}
	return nil
}

func (s *setup) showStack(step *Step, b block) (answers, error) {
	if err := s.checkKeys(nil); err != nil {
		return nil, err
	}
	var n *field.Network
	stack, err := field.Parse(s.subject.value)
	if err == nil {
		n, err = stack.Network()
	}
	if err != nil {
		return nil, s.subject.errorf("%w", err)
	}
	if len(stack.Layers) == 0 {
		return nil, s.subject.errorf("a stack needs at least one layer")
	}
	last := n.Levels[len(stack.Layers)]
	at, err := selection(b.get("select"), last.Size[:])
	if err != nil {
		return nil, err
	}
	step.Stack, step.Cell = stack, ops.HW(at)
	a := answers{Size: floats(last.Size[:])}
	if last.Field.Why == "" {
		a[Field], a[Stride] = last.Field.Size[:], last.Field.Stride[:]
	}
	return a, nil
}

func (s *setup) showCase(step *Step, b block) (answers, error) {
	o, err := catalog.Lookup(s.subject.value)
	if err != nil {
		return nil, s.subject.errorf("%w", err)
	}
	if err = s.checkKeys(append(param.Names(o.Draft().Settings()), o.Tensors...)); err != nil {
		return nil, err
	}
	if step.Case, step.Settings, err = s.build(o, b[0]); err != nil {
		return nil, err
	}
	d, err := ref.Define(step.Case.Op, step.Case.Inputs...)
	if err != nil {
		return nil, b[0].errorf("%w", err)
	}
	shape := d.Output().Shape
	at, err := selection(b.get("select"), shape)
	if err != nil {
		return nil, err
	}
	cell, err := d.Cell(at...)
	if err != nil {
		return nil, b[0].errorf("%w", err)
	}
	step.Offset = shape.Offset(at...)
	a := answers{Value: {cell.Float}}
	// On paper 0.1 + 0.2 − 0.3 is 0.
	if whole := math.Round(cell.Float); math.Abs(cell.Float-whole) <= min(cell.Bound, 1e-4) {
		a[Value] = []float64{whole}
	}
	if param.Word(b.get("predict").value) == Value {
		step.Settings = withHiddenDefaults(step.Settings, step.Case)
	}
	if len(shape) > 0 {
		a[Shape], a[Size] = floats(shape), floats(shape[max(len(shape)-2, 0):])
	}
	if axes := d.Axes(); len(axes) >= 2 {
		a[Size] = floats([]int{axes[len(axes)-2].Out, axes[len(axes)-1].Out})
	}
	return a, nil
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
func (s *setup) build(o *catalog.Operator, step entry) (c ops.Case, names []string, err error) {
	var settings block
	var shaping []catalog.Setting
	for _, e := range s.given {
		if slices.Contains(o.Tensors, e.key) {
			continue
		}
		settings, names = append(settings, e), slices.Insert(names, 0, e.key)
		if p, missing := param.Find(o.Params(), e.key); missing == nil && !p.Idle {
			shaping = append(shaping, catalog.Setting{Name: e.key, Value: e.value})
		}
	}
	tensors, err := s.load(o, shaping)
	if err != nil {
		return c, nil, err
	}
	d := o.Draft()
	var conflict error
	if len(tensors) > 0 {
		if c, conflict = o.Complete(tensors, shaping, s.limits); conflict == nil {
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
		return c, nil, step.errorf("%w", conflict)
	}
	return c, names, nil
}

func (s *setup) load(o *catalog.Operator, settings []catalog.Setting) (tensors catalog.Tensors, err error) {
	tensors = catalog.Tensors{}
	for _, name := range o.Tensors {
		e := s.given.get(name)
		if e.line == 0 {
			continue
		}
		source := e.value
		beside := filepath.Join(filepath.Dir(s.path), source)
		if _, missing := os.Stat(beside); missing == nil {
			source = beside
		}
		hint := o.Hint(name, settings)
		hint.Remark = func(remark string) {
			// A shape is how lessons usually give a tensor, and later steps load a file again.
			if source == beside && !slices.Contains(s.remarks, remark) {
				s.remarks = append(s.remarks, remark)
			}
		}
		if tensors[name], err = tensorio.Load(source, hint, s.limits); err != nil {
			return nil, e.errorf("%s: %w", name, err)
		}
	}
	return tensors, nil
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

func floats(lengths []int) (values []float64) {
	for _, n := range lengths {
		values = append(values, float64(n))
	}
	return values
}
