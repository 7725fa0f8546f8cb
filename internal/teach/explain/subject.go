// Package explain decides what is shown of a case. From ref's trace and a cursor
// it gives planes (which part of each tensor), marks (which of their cells take
// part) and lines (runs of text, each with a meaning). The explorer, the figures
// and the explain command only draw these. It knows operators by their traits alone.
//
// An index is logical, as catalog.Form defines it, except in a ref.Trace, where
// it is as stored. In every point X is the column and Y the row.
package explain

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// Subject is a case to explain. It never changes.
type Subject struct {
	Case       ops.Case
	Operator   *catalog.Operator
	Definition *ref.Definition
	Given      []Tensor     // in the order of a case file
	Result     Tensor       // the output, without its data
	Axes       []ref.Axis   // of a window, the rows and the columns
	Deep       *ref.Axis    // of a window of three axes, the first; otherwise nil
	Geometry   ops.Geometry // zero without a window
	Layout     ops.Layout
	PadMode    ops.PadMode
	Flipped    bool // the kernel is turned by 180° before use

	inputs   []Tensor
	notation Notation
}

// Tensor is one of a case's tensors.
type Tensor struct {
	catalog.Form
	Data  ops.AnyTensor
	input int // its place among the operator's inputs, or −1
}

// Open checks a case. It takes no time per element.
func Open(c ops.Case, notation Notation) (*Subject, error) {
	d, err := ref.Define(c.Op, c.Inputs...)
	if err != nil {
		return nil, err
	}
	s := &Subject{Case: c, Operator: catalog.Of(c), Definition: d, Axes: d.Axes(), notation: notation}
	s.Result = Tensor{Form: catalog.OutputForm(c), input: -1}
	s.Geometry, _ = catalog.Geometry(c)
	s.Layout = layouts[s.Result.Axes]
	if s.windowed() {
		s.splitAxes()
	}
	draft := catalog.Open(c)
	for _, form := range draft.Forms() {
		data, _ := draft.Tensor(form.Name)
		t := Tensor{form, data, -1}
		if !form.Role.IsConstant() {
			t.input = len(s.inputs)
			s.inputs = append(s.inputs, t)
		}
		s.Given = append(s.Given, t)
	}
	for _, p := range draft.Params() {
		switch p.Name {
		case "pad_mode":
			s.PadMode = param.Named(p.Get(), ops.PadWrap)
		case "flip":
			s.Flipped = p.Get() == "true"
		}
	}
	return s, nil
}

// Beside opens another case in the same notation.
func (s *Subject) Beside(c ops.Case) (*Subject, error) { return Open(c, s.notation) }

// Input returns one of the operator's inputs.
func (s *Subject) Input(i int) Tensor { return s.inputs[i] }

// Find returns the first tensor of a role.
func (s *Subject) Find(role catalog.Role) (t Tensor, ok bool) {
	for _, t := range s.Given {
		if t.Role == role {
			return t, true
		}
	}
	return t, false
}

// Factors returns the tensor that a term's Weight indexes: that of the weights, or else the second input.
// In a gradient it is the one that multiplies the tensor which grad names.
func (s *Subject) Factors() (t Tensor, ok bool) {
	if op, backward := s.Case.Op.(*ops.Gradient); backward {
		return s.partner(op)
	}
	if t, ok := s.Find(catalog.Weights); ok || len(s.inputs) < 2 {
		return t, ok
	}
	return s.inputs[1], true
}

func (s *Subject) holdsFactors(t Tensor) bool {
	factors, ok := s.Factors()
	return ok && factors.Name == t.Name
}

// alongOutput returns the first of the output's axes that a constant has, as a bias has the channels.
// Each output reads it at its own index, though no term says so.
func (s *Subject) alongOutput(t Tensor) (first int, ok bool) {
	first = len(s.Result.Shape) - t.Inner - len(t.Shape)
	ok = t.Role.IsConstant() && t.Role != catalog.Weights && !s.windowed() && first >= 0 &&
		!s.Operator.Is(catalog.Backward)
	return first, ok && slices.Equal(s.Result.Shape[first:][:len(t.Shape)], t.Shape)
}

// Slides reports whether each output reads a window of the padded input.
func (s *Subject) Slides() bool { return s.windowed() && !s.Operator.Is(catalog.Transposed) }

func (s *Subject) windowed() bool { return s.Operator.Is(catalog.Windowed) }

// isGeneric reports whether only a trace tells which cells an output reads.
func (s *Subject) isGeneric() bool {
	return !s.Operator.Is(catalog.Windowed | catalog.Elementwise | catalog.Padding)
}

// Masked reports whether a mask lies over the output.
func (s *Subject) Masked() bool {
	_, ok := s.Find(catalog.Mask)
	return ok && s.Operator.Is(catalog.Convolution)
}

// Skips reports whether such a mask keeps an output from being computed.
func (s *Subject) Skips(output image.Point) bool {
	mask, _ := s.Find(catalog.Mask)
	return s.Masked() && mask.Data.Float(mask.Offset(output.Y, output.X)) == 0
}

// Sizes gives the arithmetic of each axis, with its result.
func (s *Subject) Sizes() []string {
	sizes := []string{}
	for _, a := range s.Definition.Axes() {
		sizes = append(sizes, fmt.Sprintf("%s = %d", SizeFormula(a), a.Out))
	}
	return sizes
}

// SizeFormula is an axis's Formula, with a dilated window's span written out as ((taps − 1)·dilation + 1).
func SizeFormula(a ref.Axis) string {
	if a.Dilation == 1 || a.Window == 1 {
		return a.Formula()
	}
	span, spelled := (a.Window-1)*a.Dilation+1, fmt.Sprintf("((%d − 1)·%d + 1)", a.Window, a.Dilation)
	return strings.NewReplacer(
		fmt.Sprintf("− %d) /", span), "− "+spelled+") /", // of a sliding window
		fmt.Sprintf("·%d + %d ", a.Stride, span), fmt.Sprintf("·%d + %s ", a.Stride, spelled), // of a transposed one
	).Replace(a.Formula())
}

// Logical turns an index of the output, as stored, into N, C, H, W.
func (s *Subject) Logical(at []int) []int { return s.Result.Logical(at) }

// layouts has the stored axes of an image that are not its logical ones.
var layouts = map[string]ops.Layout{"nwc": ops.NHWC, "nhwc": ops.NHWC, "ndhwc": ops.NHWC, "nchw4": ops.NC4HW4}

// Logical turns an index as stored into the logical one.
func (t Tensor) Logical(at []int) []int {
	if strings.Contains(t.Axes, "o") {
		return t.locate(t.Spec.Shape.Offset(at...))
	}
	if t.Transposed {
		return WithLastTwo(at, image.Pt(at[len(at)-2], at[len(at)-1]))
	}
	index := slices.Clone(at)
	switch last := len(at) - 1; layouts[t.Axes] {
	case ops.NHWC:
		index = slices.Insert(index[:last], 1, at[last])
	case ops.NC4HW4:
		return []int{at[0], 4*at[1] + at[4], at[2], at[3]}
	}
	if t.IsSignal() {
		return slices.Insert(index, 2, 0)
	}
	return index
}

// locate inverts Offset, for a kernel: in every layout, a step along one of its axes has one length.
func (t Tensor) locate(offset int) []int {
	index, step := make([]int, len(t.Shape)), make([]int, len(t.Shape))
	for axis, length := range t.Shape {
		if length > 1 {
			step[axis] = 1
			index[axis], step[axis] = offset/t.Offset(step...)%length, 0
		}
	}
	return index
}

// Stored turns a logical index into the one under which the element is stored.
func (t Tensor) Stored(index []int) []int { return t.Spec.Shape.Index(t.Offset(index...)) }
