package views

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// Backward shows which cells of upstream add into one cell of a gradient.
var Backward = View{
	Name:    "backward",
	Summary: "which upstream cells add into a cell of the gradient",
	Guide: "Upstream is the gradient of the loss with respect to the output. Every output that used the selected " +
		"cell sends its upstream back, times the factor by which it used the cell. Each term has one colour. " +
		"The setting grad chooses the tensor, and ctrl+g turns the case forward again.",
	Suits: suitsBackward,
	Open:  openBackward,
}

func suitsBackward(s *explain.Subject) error {
	// Every frame traces one cell. Behind an activation, each of its terms needs a whole output.
	const mostTerms, mostWork = 1 << 17, 1 << 22
	op, ok := s.Case.Op.(*ops.Gradient)
	if !ok {
		return errors.New("it needs a gradient; give --grad")
	}
	outputs := float64(s.Input(len(s.Case.Inputs) - 1).Shape.Len())
	each := catalog.Work(s.Case) / outputs
	terms := outputs / float64(s.Result.Shape.Len())
	if op.Input != "bias" {
		terms *= each
	}
	if terms > mostTerms {
		return fmt.Errorf("a cell has about %.0f terms, and it adds up at most %d", terms, mostTerms)
	}
	if activationOf(s) != ops.ActivationNone && terms*each > mostWork {
		return fmt.Errorf("with the activation a cell takes about %.0f products, and it does at most %d",
			terms*each, mostWork)
	}
	return nil
}

// backward is the source of the backward view.
type backward struct {
	*explain.Subject
	forward    *explain.Subject
	of         string // the tensor whose gradient it is
	activation ops.Activation
	gradient   rangedTensor
	tensors    map[string]rangedTensor // those of the case; only upstream is the gradient's own

	// Each of these has no Data unless the operator calls for it.
	unfolded rangedTensor   // the gradient of the input with its mirrored or wrapped border
	slopes   rangedTensor   // of an elementwise function, at each output
	output   explain.Tensor // of the forward case, to tell where its activation stops upstream

	last *backwardSum // the latest, which the next frame is likely to need
}

func openBackward(ctx context.Context, s *explain.Subject) (Source, error) {
	forward, err := s.Forward()
	if err != nil {
		return nil, err
	}
	v := &backward{Subject: s, forward: forward, of: s.Case.Op.(*ops.Gradient).Input, output: forward.Result}
	v.activation = activationOf(s)
	v.tensors = map[string]rangedTensor{catalog.Upstream: ranged(s.Input(len(s.Case.Inputs) - 1))}
	for _, t := range forward.Given {
		v.tensors[t.Name] = ranged(t)
	}
	if v.gradient, err = rangedResult(s.Case); err != nil {
		return nil, err
	}
	if v.activation != ops.ActivationNone {
		v.output.Data, err = runQuickly(forward.Case)
	}
	switch {
	case err != nil:
	case v.folds():
		v.unfolded, err = v.unfold()
	case forward.Operator.Is(catalog.Elementwise):
		v.slopes, err = v.measureSlopes()
	}
	return v, errors.Join(err, ctx.Err())
}

// runQuickly computes a case by its definition if that takes no time to speak of.
func runQuickly(c ops.Case) (ops.AnyTensor, error) {
	const small = 1 << 20
	if catalog.Work(c) <= small {
		return ref.Run(c.Op, c.Inputs...)
	}
	return fast.Run(c.Op, fast.Options{Algorithm: fast.Direct}, c.Inputs...)
}

func rangedResult(c ops.Case) (rangedTensor, error) {
	data, err := runQuickly(c)
	if err != nil {
		return rangedTensor{}, err
	}
	return ranged(explain.Tensor{Form: catalog.OutputForm(c), Data: data}), nil
}

func activationOf(s *explain.Subject) ops.Activation {
	for _, setting := range catalog.SettingsOf(s.Case) {
		if setting.Name == "activation" {
			return param.Named(setting.Value, ops.ActivationReLUN1To1)
		}
	}
	return ops.ActivationNone
}

// folds reports whether the input of a convolution has copies in its padding.
func (v *backward) folds() bool {
	pads := func(a ref.Axis) bool { return a.Before+a.After > 0 }
	return v.of == "input" && v.forward.Slides() && v.PadMode != ops.PadConstant &&
		slices.ContainsFunc(v.forward.Definition.Axes(), pads)
}

// unfold returns the gradient of the same convolution, over an input that has been padded beforehand.
func (v *backward) unfold() (rangedTensor, error) {
	tensors, padding := catalog.TensorsOf(v.Case), [][2]int{{}}
	for _, a := range v.forward.Definition.Axes() {
		padding = append(padding, [2]int{a.Before, a.After})
	}
	channelAxis := 1
	if v.forward.Layout == ops.NHWC {
		channelAxis = len(padding)
	}
	pad := &ops.Pad{Padding: slices.Insert(padding, channelAxis, [2]int{}), Mode: v.PadMode}
	var err error
	if tensors["input"], err = fast.Run(pad, fast.Options{}, tensors["input"]); err != nil {
		return rangedTensor{}, err
	}
	c, err := v.Operator.Build(tensors, v.settingsWithout("padding", "pad_mode"))
	if err != nil {
		return rangedTensor{}, err
	}
	return rangedResult(c)
}

func (v *backward) settingsWithout(names ...string) []catalog.Setting {
	isNamed := func(s catalog.Setting) bool { return slices.Contains(names, s.Name) }
	return slices.DeleteFunc(catalog.SettingsOf(v.Case), isNamed)
}

// measureSlopes returns the gradient under an upstream of ones, of an operand that is tiled to the output's shape.
// It returns nothing if the slopes are all 1, as those of a sum are.
func (v *backward) measureSlopes() (rangedTensor, error) {
	tensors, x, shape := catalog.TensorsOf(v.Case), v.tensors[v.of], v.forward.Result.Shape
	tiled, ones := tensors[catalog.Upstream].Clone(), tensors[catalog.Upstream].Clone()
	for offset := range shape.Len() {
		index := shape.Index(offset)[len(shape)-len(x.Shape):]
		for axis, length := range x.Shape {
			index[axis] %= length
		}
		tiled.SetFloat(offset, x.Data.Float(x.Offset(index...)))
		ones.SetFloat(offset, 1)
	}
	tensors[v.of], tensors[catalog.Upstream] = tiled, ones
	c, err := v.Operator.Build(tensors, v.settingsWithout("activation"))
	if err != nil {
		return rangedTensor{}, err
	}
	slopes, err := rangedResult(c)
	for offset := 0; err == nil && offset < shape.Len(); offset++ {
		if slopes.Data.Float(offset) != 1 || len(v.forward.Given) == 1 {
			return slopes, nil
		}
	}
	return rangedTensor{}, err
}

// A grid's ID is a tensor's name and two numbers. Those of the gradient give its plane, so that the cursor's point
// selects a cell. Those of any other tensor give the selected cell and the row, so that a cursor there keeps both.
const backwardID = "%s %d %d"

func (v *backward) Find(index []int) diagram.Cursor {
	corner := explain.WithLastTwo(index, image.Point{})
	id := fmt.Sprintf(backwardID, "output", v.Result.Shape.Offset(corner...), 0)
	return diagram.Cursor{Grid: id, At: explain.LastTwo(index, 0)}
}

// selected returns the sum of the cell that a cursor selects, and the tensor and the row that the cursor is on.
func (v *backward) selected(at diagram.Cursor) (sum *backwardSum, tensor string, row int) {
	var offset int
	if _, err := fmt.Sscanf(at.Grid, backwardID, &tensor, &offset, &row); err != nil {
		return v.selected(v.Start())
	}
	shape := v.Result.Shape
	index := shape.Index(min(max(offset, 0), shape.Len()-1))
	if tensor == "output" {
		index = explain.WithLastTwo(index, diagram.Nearest(at.At, image.Rectangle{Max: explain.LastTwo(shape, 1)}))
	}
	if v.last == nil || !slices.Equal(v.last.index, index) {
		v.last = v.sum(index)
	}
	return v.last, tensor, row
}

// Start selects, near the corner of the first plane, the cell with the most terms that are not zero.
func (v *backward) Start() diagram.Cursor {
	const side, budget = 5, 1 << 12
	first, size := make([]int, len(v.Result.Shape)), explain.LastTwo(v.Result.Shape, 1)
	best, most, traced := first, 0, 0
	for i := 0; i < side*side && traced < budget; i++ {
		at := image.Pt(i%side, i/side)
		if !at.In(image.Rectangle{Max: size}) {
			continue
		}
		sum := v.sum(explain.WithLastTwo(first, at))
		score := 0
		for _, term := range sum.terms {
			if term.Value != 0 {
				score++
			}
		}
		if score > most {
			best, most = sum.index, score
		}
		traced += len(sum.terms)
	}
	return v.Find(best)
}

func (v *backward) Steps() int { return v.Result.Shape.Len() }

func (v *backward) Step(i int) diagram.Cursor { return v.Find(v.Result.Shape.Index(i)) }

func (v *backward) Element(at diagram.Cursor) (tensor string, index []int) {
	sum, tensor, row := v.selected(at)
	if tensor == "output" {
		return tensor, sum.index
	}
	for _, p := range v.planesOf(sum, sum.rows[min(max(row, 0), len(sum.rows)-1)]) {
		if p.Name == tensor {
			if index = p.Source(diagram.Nearest(at.At, p.Bounds)); index != nil {
				return tensor, index
			}
		}
	}
	return "", nil
}
