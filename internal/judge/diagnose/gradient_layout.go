package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

// upstreamLayout tries upstream read in the other layout: alone, and with every other image.
func upstreamLayout(v *variant, add variants) {
	f := v.forward()
	own, order := f.axes(), f.otherLayout()
	if own == "" {
		return
	}
	misread := func(tensors ...string) *variant {
		all, changed := catalog.TensorsOf(v.Case), catalog.Tensors{}
		for _, name := range tensors {
			shape := all[name].Spec().Shape
			changed[name] = restrided(all[name], shape, shape.Strides(), 0, stridesIn(shape, own, order))
		}
		return v.with(changed)
	}
	add(misread(catalog.Upstream), fmt.Sprintf("upstream's memory is read as %s, not %s", order, own),
		reorderFix("upstream", own, order))
	if v.grad() == "input" {
		shape := v.output().Shape
		add(misread("input", catalog.Upstream).moved(storedBy(shape, stridesIn(shape, own, order))),
			fmt.Sprintf("the input's and upstream's memory is read as %s, not %s, and the gradient is written so", order, own),
			reorderFix("x", own, order)+"; do so with upstream, and transpose the gradient back")
	}
}

// gradientOrders names the axes of a gradient by letter, and lists other orders in which it may be written.
func (v *variant) gradientOrders() (own string, others []string) {
	f, form := v.forward(), catalog.OutputForm(v.Case)
	switch {
	case f.is(catalog.Matrix) && len(form.Spec.Shape) == 2:
		return "ij", []string{"ji"}
	case f.is(catalog.Windowed) && v.grad() == "input":
		return form.Axes, []string{f.otherLayout()}
	case f.is(catalog.Convolution) && v.grad() == "kernel":
		for _, order := range orders("oihw", "oihw", "hwio", "ohwi", "ihwo", "iohw", "hwoi") {
			others = append(others, f.spell(order))
		}
	}
	return form.Axes, others
}

// gradientLayout tries a gradient that is not stored as its tensor is, whatever shape it is given.
func gradientLayout(v *variant, add variants) {
	own, others := v.gradientOrders()
	shape := v.output().Shape
	if v.written != nil || len(own) != len(shape) {
		return
	}
	for _, order := range others {
		if order == own {
			continue
		}
		text := fmt.Sprintf("the gradient is written in the order %s, not %s", order, own)
		fix := reorderFix("grad", order, own)
		if own == "ij" {
			text, fix = "the gradient is written transposed", "transpose it: a gradient is stored as its tensor is"
		}
		back := axesIn(order, own)
		next := v.moved(func(at []int) []int { return dims.Pick(at, back) })
		next.shape = dims.Pick(shape, axesIn(own, order))
		if !slices.Equal(next.shape, shape) {
			add(next.relabelled(shape), text+", under its right shape", fmt.Sprintf("reshape it to %v, and %s", next.shape, fix))
		}
		add(next, text, fix)
	}
}

// unturnedKernel tries a convolution in place of a cross-correlation, or the reverse.
func unturnedKernel(v *variant, add variants) {
	f := v.forward()
	if !f.is(catalog.Convolution) {
		return
	}
	switch v.grad() {
	case "input":
		fix := "send upstream back through the weight that the forward pass used; " +
			"a window that slides over padded upstream needs the kernel turned, and stamps of upstream do not"
		if f.is(catalog.Transposed) {
			fix = "slide the kernel over upstream as it is: this gradient is a plain convolution, and turns nothing"
		}
		kernelFlip(f, func(flipped *variant, _, _ string, _ ...choice) {
			add(v.through(flipped), "the kernel meets upstream the wrong way round, turned by 180°", fix)
		})
	case "kernel":
		shape, letters := v.output().Shape, f.kernel().Axes
		add(v.moved(func(at []int) []int {
			source := slices.Clone(at)
			for axis, letter := range letters {
				if strings.ContainsRune("dhw", letter) {
					source[axis] = shape[axis] - 1 - at[axis]
				}
			}
			return source
		}), "the kernel's gradient is turned by 180°",
			"give each weight the products of upstream with the inputs that it met in the forward pass")
	}
}

// transposition tries a product with the other factor as it lies, which fits if that is square.
func transposition(v *variant, add variants) {
	f := v.forward()
	if !f.is(catalog.Matrix) || v.grad() == "bias" {
		return
	}
	other, setting := "a", "transpose_a"
	if v.grad() == "a" {
		_, form := f.factors()
		other, setting = form.Name, "transpose_b"
	}
	add(v.with(nil, setting, fmt.Sprint(v.get(setting) != "true")),
		fmt.Sprintf("upstream is multiplied with %s the wrong way round: a transposition is missing, or one too many", other),
		"for y = a @ b, the gradient of a is upstream @ b.T, and that of b is a.T @ upstream")
}

// otherOperand tries the gradients of an elementwise operator's other operands.
func otherOperand(v *variant, add variants) {
	f := v.forward()
	if !f.is(catalog.Elementwise) {
		return
	}
	for _, name := range f.operands() {
		if name != v.grad() {
			add(v.withOp(&ops.Gradient{Of: f.Op, Input: name}),
				fmt.Sprintf("it is the gradient of %s, not of %s", name, v.grad()), f.orderFix())
		}
	}
}
