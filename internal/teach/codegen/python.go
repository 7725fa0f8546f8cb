package codegen

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

// framework is the spelling that PyTorch and TensorFlow do not share.
type framework struct {
	name, module string
	image        string // the order of axes in which it slides windows
	kernel       string
	// Formats, each of a tensor and then its arguments.
	literal, fromNumPy, cast, permute, reshape, flip, gather string
}

var (
	pyTorch = &framework{
		name: "PyTorch", module: "torch", image: "nchw", kernel: "oihw",
		literal: "torch.tensor(%s, dtype=torch.%v)", fromNumPy: "torch.from_numpy(%s)", cast: "%s.to(torch.%v)",
		permute: "%s.permute(%s)", reshape: "%s.reshape(%s)", flip: "%s.flip(2, 3)",
		gather: "%s.index_select(%[3]d, torch.from_numpy(%[2]s))",
	}
	tensorFlow = &framework{
		name: "TensorFlow", module: "tf", image: "nhwc", kernel: "hwio",
		literal: "tf.constant(%s, tf.%v)", fromNumPy: "tf.constant(%s)", cast: "tf.cast(%s, tf.%v)",
		permute: "tf.transpose(%s, [%s])", reshape: "tf.reshape(%s, [%s])", flip: "%s[::-1, ::-1]",
		gather: "tf.gather(%s, %s, axis=%d)",
	}
)

// translations holds, by operator, what writes the statements that compute y.
var translations = map[string]func(*script) error{}

func register(name string, translate func(*script) error) { translations[name] = translate }

// imports are in the order of a program, each with the sign of its use.
var imports = []struct {
	use  *regexp.Regexp
	line string
}{
	{regexp.MustCompile(`\breduce\(`), "from functools import reduce"},
	{regexp.MustCompile(`\bmath\.`), "import math"},
	{regexp.MustCompile(`\bnp\.`), "import numpy as np"},
	{regexp.MustCompile(`\btf\.`), "import tensorflow as tf"},
	{regexp.MustCompile(`\btorch\.`), "import torch"},
	{regexp.MustCompile(`\bF\.`), "import torch.nn.functional as F"},
}

// script is a Python program being written.
type script struct {
	*source
	*framework
	sizes // if the operator has a window

	torch bool
	dtype ops.DType // of the first tensor
	body  strings.Builder

	// backward is set if y is to be differentiated, so that its slopes on the kinks matter too.
	backward bool
}

func (f *framework) program(s *source) (string, error) {
	p := &script{source: s, framework: f, torch: f.module == "torch", dtype: s.tensors[0].Spec().DType}
	for _, t := range s.tensors {
		p.declare(t)
	}
	p.line("")
	compute, result := p.translate, "y"
	if catalog.Is(s.Case, catalog.Backward) {
		compute, result = p.differentiate, "grad"
	}
	if err := compute(); err != nil {
		return "", err
	}
	p.line("print(%s)", result)
	head := s.filesNote("#")
	for _, i := range imports {
		if i.use.MatchString(p.body.String()) {
			head += i.line + "\n"
		}
	}
	return head + "\n" + p.body.String(), nil
}

// translate writes the statements that compute y.
func (p *script) translate() error {
	p.sizes = sizesOf(p.Case)
	if translate := translations[p.Op.Name()]; translate != nil {
		return translate(p)
	}
	return p.declaredCall()
}

// declaredCall translates an operator for which the catalog has one expression.
func (p *script) declaredCall() error {
	call := catalog.Of(p.Case).Calls[p.module]
	if call == "" {
		return fmt.Errorf("%s has no translation to %s", p.Op.Name(), p.name)
	}
	for _, s := range catalog.SettingsOf(p.Case) {
		call = strings.ReplaceAll(call, "$"+s.Name, s.Value)
	}
	p.line("y = %s", call)
	return nil
}

func (p *script) line(format string, args ...any) { fmt.Fprintf(&p.body, format+"\n", args...) }

// update assigns to a variable an expression that takes it as its first argument.
func (p *script) update(v, format string, args ...any) {
	p.line("%s = %s", v, fmt.Sprintf(format, append([]any{v}, args...)...))
}

// either chooses between PyTorch's spelling and TensorFlow's.
func (p *script) either(torch, tf string) string {
	if p.torch {
		return torch
	}
	return tf
}

func (p *script) declare(t named) {
	spec := t.Spec()
	if file, large := p.file(t); large {
		p.line("%s = "+p.fromNumPy, t.variable(), fmt.Sprintf("np.load(%q)", file))
		return
	}
	element := func(offset int) string { return pythonNumber(number(t, offset), spec.DType) }
	text := nested(spec.Shape, element, func(int) string { return ", " })
	if len(text) > 32 {
		text = "\n    " + nested(spec.Shape, element, func(axis int) string {
			if spec.Shape[axis+1:].Len() == 1 {
				return ", "
			}
			return ",\n" + strings.Repeat(" ", 5+axis)
		})
	}
	p.line("%s = "+p.literal, t.variable(), text, spec.DType)
}

func pythonNumber(text string, dtype ops.DType) string {
	spellings := map[string]string{"NaN": "math.nan", "+Inf": "math.inf", "-Inf": "-math.inf", "-0": "-0.0"}
	if dtype == ops.Bool {
		spellings = map[string]string{"0": "False", "1": "True"}
	}
	if spelled, ok := spellings[text]; ok {
		return spelled
	}
	return text
}

// reorder moves a variable's axes from one order of letters to another.
func (p *script) reorder(v, from, to string) {
	if from == to {
		return
	}
	var axes []int
	for _, letter := range to {
		axes = append(axes, strings.IndexRune(from, letter))
	}
	p.update(v, p.permute+"  # %s to %s", commas(axes...), strings.ToUpper(from), strings.ToUpper(to))
}

// keyword is a further argument, or nothing if it has its usual value.
func keyword(name string, value, usual any) string {
	if fmt.Sprint(value) == fmt.Sprint(usual) {
		return ""
	}
	return fmt.Sprintf(", %s=%v", name, value)
}

// holds reports whether any element of t passes a test.
func holds(t ops.AnyTensor, test func(float64) bool) bool {
	for offset := range t.Spec().Shape.Len() {
		if test(t.Float(offset)) {
			return true
		}
	}
	return false
}
