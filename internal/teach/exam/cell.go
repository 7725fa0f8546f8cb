package exam

import (
	"math"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// Nobody works out a larger cell by hand, so no mistakes are sought in one.
const (
	mostElements = 1 << 18 // in any tensor of the case
	mostTerms    = 1 << 11
)

// Value asks for one cell of a valid case's output, which may be a gradient.
func Value(c ops.Case, at []int) (Problem, error) {
	d, err := ref.Define(c.Op, c.Inputs...)
	if err != nil {
		return Problem{}, err
	}
	right, err := d.Cell(at...)
	if err != nil {
		return Problem{}, err
	}
	return Problem{Answer: []float64{onPaper(right)}, Wrongs: func() []Wrong { return wrongValues(c, at) }}, nil
}

func wrongValues(c ops.Case, at []int) (all wrongs) {
	if !byHand(c) {
		return nil
	}
	own, err := withOwnData(c)
	if err != nil {
		return nil
	}
	q := newCell(own, at)
	if !q.compute() {
		return nil
	}
	q.addFrozen()
	q.addLater()
	for _, a := range q.attempts {
		all.add(a.ID, a.Text, a.value())
	}
	return all
}

// byHand reports whether a case is within the limits above.
func byHand(c ops.Case) bool {
	for _, t := range catalog.TensorsOf(c) {
		if t.Spec().Shape.Len() > mostElements {
			return false
		}
	}
	forward := catalog.Forward(c)
	cells := min(catalog.Output(c).Shape.Len(), catalog.Output(forward).Shape.Len())
	return catalog.Work(forward)/float64(max(cells, 1)) <= mostTerms
}

// withOwnData returns a case with copies of its tensors, apart from any that are too large to be changed here.
func withOwnData(c ops.Case) (ops.Case, error) {
	d := catalog.Open(c)
	d.Limits = limit.Limits{Elements: math.MaxInt64, Work: math.MaxInt64} // The case has been admitted.
	for _, form := range d.Forms() {
		if t, _ := d.Tensor(form.Name); t != nil && form.Spec.Shape.Len() <= mostElements {
			d.Put(form.Name, t.Clone())
		}
	}
	return d.Case(catalog.Readable)
}

// attempt is a mistake in a cell. Its value follows the numbers that are in the case's tensors when it is called,
// and is NaN if the mistake cannot be made.
type attempt struct {
	Mistake
	value func() float64
}

// cell is one cell of a case that has its own data, with the attempts at it.
type cell struct {
	ops.Case
	at       []int
	forward  ops.Case          // the case itself, unless that is a gradient
	operator *catalog.Operator // of forward
	draft    *catalog.Draft    // of forward
	settings map[string]string // those of forward that take effect
	grad     string            // the tensor whose gradient is asked for, or empty
	attempts []attempt

	// These are set by compute.
	definition *ref.Definition
	trace      *ref.Trace
}

func newCell(c ops.Case, at []int) *cell {
	q := &cell{Case: c, at: at, forward: catalog.Forward(c), settings: map[string]string{}}
	q.operator, q.draft = catalog.Of(q.forward), catalog.Open(q.forward)
	if op, ok := c.Op.(*ops.Gradient); ok {
		q.grad = op.Input
	}
	for _, p := range q.draft.Settings() {
		if !p.Idle {
			q.settings[p.Name] = p.Get()
		}
	}
	return q
}

// compute works out the right answer from the tensors as they are now, and reports whether there is one.
func (q *cell) compute() bool {
	var err error
	if q.definition, err = ref.Define(q.Op, q.Inputs...); err == nil {
		q.trace, err = q.definition.Explain(q.at...)
	}
	return err == nil
}

func (q *cell) right() float64 { return onPaper(q.trace.Cell) }

// add passes over a nil value.
func (q *cell) add(id, text string, value func() float64) {
	if value != nil {
		q.attempts = append(q.attempts, attempt{Mistake{id, text}, value})
	}
}

func valueAt(d *ref.Definition, at []int) float64 {
	cell, err := d.Cell(at...)
	if err != nil {
		return math.NaN()
	}
	return onPaper(cell)
}

func (q *cell) valueIn(c ops.Case) float64 {
	d, err := ref.Define(c.Op, c.Inputs...)
	if err != nil {
		return math.NaN()
	}
	return valueAt(d, q.at)
}

// elsewhere gives another cell of the output, if there is one at that index.
func (q *cell) elsewhere(at []int) func() float64 {
	shape := q.definition.Output().Shape
	for axis, i := range at {
		if i < 0 || i >= shape[axis] {
			return nil
		}
	}
	if slices.Equal(at, q.at) {
		return nil
	}
	return func() float64 { return valueAt(q.definition, at) }
}

// with gives the cell under other settings, as name and value in turn, if they make a case.
func (q *cell) with(settings ...string) func() float64 {
	changed, ok := diagnose.Changed(q.forward, settings...)
	if !ok {
		return nil
	}
	return q.under(changed)
}

// under gives the cell with another forward case in place of its own. A gradient keeps its
// upstream, cut to that case's output or extended with zeros.
func (q *cell) under(forward ops.Case) func() float64 {
	if q.grad == "" {
		return func() float64 { return q.valueIn(forward) }
	}
	spec, own := catalog.Output(forward), q.Inputs[len(q.Inputs)-1]
	shape := own.Spec().Shape
	if spec.Shape.Len() > mostElements {
		return nil
	}
	upstream, _ := ops.New(spec) // It is the output of a valid case.
	c := ops.Case{Op: &ops.Gradient{Of: forward.Op, Input: q.grad}, Inputs: append(slices.Clip(forward.Inputs), upstream)}
	common := slices.Clone(shape)
	for axis := range common {
		common[axis] = min(shape[axis], spec.Shape[axis])
	}
	return func() float64 {
		for _, index := range fill.Cells(common) {
			upstream.SetFloat(spec.Shape.Offset(index...), own.Float(shape.Offset(index...)))
		}
		return q.valueIn(c)
	}
}

// near adds each of diagnose's changes that have one of its ids.
func (q *cell) near(cause, id, text string) {
	for n := range (diagnose.Options{}).Near(q.Case, cause) {
		q.add(id, text, func() float64 { return onPaper(n.Cell(q.at...)) })
	}
}

// edited returns the cell with other numbers at some offsets of a tensor, or NaN if its type cannot hold them.
func (q *cell) edited(t ops.AnyTensor, offsets []int, values []float64) float64 {
	dtype := t.Spec().DType
	least, most := dtype.Range()
	outside := func(v float64) bool { return v < float64(least) || v > float64(most) }
	if !dtype.IsFloat() && slices.ContainsFunc(values, outside) {
		return math.NaN()
	}
	exchange := func(i int) {
		old := t.Float(offsets[i])
		t.SetFloat(offsets[i], values[i])
		values[i] = old
	}
	for i := range offsets {
		exchange(i)
	}
	var value float64
	if q.grad == "" { // It remembers nothing of weights and biases.
		value = valueAt(q.definition, q.at)
	} else {
		value = q.valueIn(q.Case)
	}
	for i := range slices.Backward(offsets) {
		exchange(i)
	}
	return value
}

// sum adds up something of each term.
func (q *cell) sum(of func(t *ref.Term) float64) float64 {
	total := ref.Cell{Bound: q.trace.Cell.Bound}
	for i := range q.trace.Terms {
		total.Float += of(&q.trace.Terms[i])
	}
	return onPaper(total)
}

// step returns the value of the trace's last step of a name, or NaN.
func (q *cell) step(name string) float64 {
	for _, s := range slices.Backward(q.trace.Steps) {
		if s.Name == name {
			return s.Value
		}
	}
	return math.NaN()
}

// plane returns the axes of a tensor's rows and columns. The first is −1 if it has no rows.
func plane(form catalog.Form) (row, column int) {
	if form.Axes == "" {
		return len(form.Spec.Shape) - 2, len(form.Spec.Shape) - 1
	}
	return strings.Index(form.Axes, "h"), strings.Index(form.Axes, "w")
}
