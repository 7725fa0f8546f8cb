package diagnose

import (
	"bytes"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// gradientFamilies is families for a gradient. Those that change the case come first, then
// those that replace its arithmetic, and last those that move its result.
var gradientFamilies = []family{
	{"activation", 0, turned("activation", droppedActivation)},
	{"kink", 0, kink},
	{"input_layout", 4, unlessOf("input", behindGate(turned("input_layout", inputLayout)))},
	{"input_layout", 4, behindGate(upstreamLayout)},
	{"kernel_layout", 3, unlessOf("kernel", behindGate(turned("kernel_layout", kernelLayout)))},
	{"transposition", 0, behindGate(transposition)},
	{"kernel_flip", 0, behindGate(unturnedKernel)},
	{"operand_order", 0, otherOperand},
	{"broadcast", 1, behindGate(turned("broadcast", leftBroadcast))},
	{"dilation", 1, behindGate(turned("dilation", dilation))},
	{"padding_split", 2, behindGate(turned("padding_split", paddingSplit))},
	{"fold", 0, behindGate(unfolded)},
	{"pad_mode", 2, behindGate(turned("pad_mode", padMode))},
	{"divisor", 0, behindGate(turned("divisor", divisor))},
	{"pool_kind", 1, behindGate(turned("pool_kind", poolKind))},
	{"channel_order", 1, behindGate(turned("channel_order", channelOrder))},
	{"unsummed", 0, behindGate(unsummed)},
	{"ties", 0, behindGate(ties)},
	{"pad_value", 1, behindGate(winningPadding)},
	{"overwritten", 1, behindGate(overwritten)},
	{"unwritten", 1, behindGate(unwritten)},
	{"output_layout", 1, behindGate(gradientLayout)},
}

// loneGradientFamilies is loneFamilies for a gradient.
var loneGradientFamilies = []family{
	{"coordinates", 0, turned("coordinates", coordinates)},
	{"activation", 1, turned("activation", otherActivation)},
	{"activation", 1, slopeAtOutput},
	{"window", 3, behindGate(turned("window", otherWindow))},
}

// grad names the tensor that a gradient belongs to.
func (v *variant) grad() string { return v.Op.(*ops.Gradient).Input }

func (v *variant) upstream() ops.AnyTensor { return v.Inputs[len(v.Inputs)-1] }

// withUpstream returns v with each cell of upstream replaced.
func (v *variant) withUpstream(value func(at []int, old float64) float64) *variant {
	inputs, upstream := slices.Clone(v.Inputs), v.upstream().Clone()
	for offset, at := range fill.Cells(upstream.Spec().Shape) {
		upstream.SetFloat(offset, value(at, upstream.Float(offset)))
	}
	inputs[len(inputs)-1] = upstream
	return v.withOp(v.Op, inputs...)
}

// forward returns the case of which v is the gradient. Its output is to have the shape of upstream.
func (v *variant) forward() *variant {
	return &variant{
		Case: catalog.Forward(v.Case), goal: v.upstream().Spec().Shape,
		port: v.port, original: v.original, changes: v.changes,
	}
}

// turned makes a family of the gradients of a forward family's variants, if the operator declares its cause.
func turned(id string, vary func(*variant, variants)) func(*variant, variants) {
	return func(v *variant, add variants) {
		if !declares(catalog.Of(v.Case).Forward, id) {
			return
		}
		vary(v.forward(), func(changed *variant, text, fix string, among ...choice) {
			add(v.through(changed), text, fix, among...)
		})
	}
}

// unlessOf spares a tensor's own gradient a family whose every variant is a changed copy of that tensor.
func unlessOf(tensor string, vary func(*variant, variants)) func(*variant, variants) {
	return func(v *variant, add variants) {
		if v.grad() != tensor {
			vary(v, add)
		}
	}
}

// through returns the gradient of another forward variant. It is nil if that does not take v's
// upstream, has arithmetic of its own, or has changed the tensor that the gradient belongs to.
func (v *variant) through(forward *variant) *variant {
	if forward == nil || forward.arithmetic != nil && forward.gain == nil ||
		!slices.Equal(forward.output().Shape, v.upstream().Spec().Shape) {
		return nil
	}
	own, theirs := catalog.TensorsOf(v.Case)[v.grad()], catalog.TensorsOf(forward.Case)[v.grad()]
	if theirs == nil || !bytes.Equal(rawmem.Bytes(own), rawmem.Bytes(theirs)) {
		return nil
	}
	inputs := append(slices.Clone(forward.Inputs), forward.pulledBack(v.upstream()))
	next := v.withOp(&ops.Gradient{Of: forward.Op, Input: v.grad()}, inputs...).keyed(forward.key)
	if shape := own.Spec().Shape; !slices.Equal(theirs.Spec().Shape, shape) && slices.Equal(v.goal, shape) {
		return next.relabelled(shape)
	}
	return next
}

// pulledBack turns the upstream of a forward variant's output into that of its case's. A cell
// gets the upstream of the places where it lands.
func (v *variant) pulledBack(upstream ops.AnyTensor) ops.AnyTensor {
	if v.isCase() {
		return upstream
	}
	spec := catalog.Output(v.Case)
	rawmem.MakeRoom(spec.Shape)
	result, _ := ops.New(spec) // It is the output of a valid case.
	sourceOf := v.claim(spec.DType).Source
	for offset, at := range fill.Cells(upstream.Spec().Shape) {
		source, value := sourceOf(at), upstream.Float(offset)
		if source == nil {
			continue
		}
		if v.gain != nil {
			value *= v.gain(source)
		}
		to := spec.Shape.Offset(source...)
		result.SetFloat(to, result.Float(to)+value)
	}
	return result
}

// behindGate tries a family's mistakes in the backward pass alone, where the forward pass has rightly
// said which outputs an activation clamps. As a first change it also tries them in both passes.
func behindGate(vary func(*variant, variants)) func(*variant, variants) {
	return func(v *variant, add variants) {
		if v.fusedActivation() == ops.ActivationNone {
			vary(v, add)
			return
		}
		if gated := v.gated(func(y, least, most float64) bool { return y <= least || y >= most }); gated != nil {
			vary(gated, add)
		}
		if len(v.changes) == 0 {
			vary(v, add)
		}
	}
}

// gated returns v without its fused activation, and with zeros in upstream where that stops it.
// A limit that the activation lacks is infinite.
func (v *variant) gated(stops func(y, least, most float64) bool) *variant {
	plain := v.set("activation", "none")
	if plain == nil {
		return nil
	}
	forward := catalog.Forward(plain.Case)
	y, err := fast.Run(forward.Op, fast.Options{Algorithm: fast.Direct}, forward.Inputs...)
	if err != nil {
		return nil
	}
	shape := y.Spec().Shape
	least, most := kernel.Limits(v.fusedActivation())
	return plain.withUpstream(func(at []int, old float64) float64 {
		if stops(y.Float(shape.Offset(at...)), float64(least), float64(most)) {
			return 0
		}
		return old
	})
}
