package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ops/ref"
)

const (
	// mostSplits bounds the ways to split a padding that are all tried.
	mostSplits = 2500
	// mostPairedSplits does so for three axes after another cause, where every layout would meet every split.
	mostPairedSplits = 27
	// mostGrowth bounds how many times larger a large input may become by padding.
	mostGrowth = 2
)

// pads is {before, after} for each axis.
type pads [][2]int

func (p pads) String() string { return words.List([][2]int(p)) }

// torch lists the amounts as F.pad takes them, the last axis first.
func (p pads) torch() string {
	var amounts []string
	for _, axis := range slices.Backward(p) {
		amounts = append(amounts, fmt.Sprintf("%d, %d", axis[0], axis[1]))
	}
	return "(" + strings.Join(amounts, ", ") + ")"
}

// shiftFrom returns how much more p has before each axis.
func (p pads) shiftFrom(own pads) (shift []int) {
	for axis := range p {
		shift = append(shift, p[axis][0]-own[axis][0])
	}
	return shift
}

func (p pads) none() bool {
	return !slices.ContainsFunc(p, func(axis [2]int) bool { return axis[0] > 0 || axis[1] > 0 })
}

// pads returns the padding with its rule resolved.
func (v *variant) pads() (p pads) {
	if d, err := ref.Define(v.Op, v.Inputs...); err == nil {
		for _, axis := range d.Axes() {
			p = append(p, [2]int{axis.Before, axis.After})
		}
	}
	return p
}

func paddingSplit(v *variant, add variants) {
	own := v.pads()
	fix, spelled := v.paddingFix(), v.spellPadding(own)
	most := mostSplits
	if len(v.changes) > 0 && len(v.sizes().Axes) == 3 {
		most = mostPairedSplits
	}
	for _, p := range splits(own, most) {
		if !slices.Equal(p, own) {
			text := fmt.Sprintf("the padding is split %v, not %v ([before,after] per axis)", v.spellPadding(p), spelled)
			add(v.set("padding", p.String()).keyed(fmt.Sprint(p.shiftFrom(own))), text, fix)
		}
	}
}

// splits lists the paddings with the totals of own. If they are more than most, it keeps
// those that change one axis, or change all in the same way.
func splits(own pads, most int) []pads {
	var spans ops.Shape
	least := func(axis int) int { return min(own[axis][0], own[axis][1], 0) }
	split := func(axis, before int) [2]int { return [2]int{before, own[axis][0] + own[axis][1] - before} }
	for axis, p := range own {
		spans = append(spans, max(p[0], p[1], p[0]+p[1])-least(axis)+1)
	}
	var all []pads
	collect := func(before func(axis int) int) {
		p := make(pads, len(own))
		for axis := range p {
			p[axis] = split(axis, before(axis))
		}
		all = append(all, p)
	}
	if spans.Len() <= most {
		for _, index := range fill.Cells(spans) {
			collect(func(axis int) int { return least(axis) + index[axis] })
		}
		return all
	}
	collect(func(axis int) int { return own[axis][1] })
	collect(func(axis int) int { return (own[axis][0] + own[axis][1]) / 2 })
	collect(func(axis int) int { return (own[axis][0] + own[axis][1] + 1) / 2 })
	for step := range min(slices.Max(spans), most/len(own)) {
		collect(func(axis int) int { return least(axis) + min(step, spans[axis]-1) })
		for changed, span := range spans {
			if step < span {
				p := slices.Clone(own)
				p[changed] = split(changed, least(changed)+step)
				all = append(all, p)
			}
		}
	}
	return all
}

// modeNames spells each padding mode as the frameworks do.
var modeNames = [...]string{
	ops.PadConstant:  `PyTorch "constant" (padding_mode="zeros"), TensorFlow "CONSTANT"`,
	ops.PadReflect:   `PyTorch "reflect", TensorFlow "REFLECT", SciPy "mirror", OpenCV BORDER_REFLECT_101`,
	ops.PadSymmetric: `TensorFlow "SYMMETRIC", SciPy "reflect", OpenCV BORDER_REFLECT; PyTorch has none`,
	ops.PadEdge:      `PyTorch "replicate", SciPy "nearest", OpenCV BORDER_REPLICATE`,
	ops.PadWrap:      `PyTorch "circular", SciPy "wrap", OpenCV BORDER_WRAP`,
}

func (v *variant) padMode() ops.PadMode { return param.Named(v.get("pad_mode"), ops.PadWrap) }

func padMode(v *variant, add variants) {
	if v.pads().none() {
		return
	}
	own := v.padMode()
	for mode := range ops.PadWrap + 1 {
		text := fmt.Sprintf("the padding mode is %v, not %v", mode, own)
		chosen := choice{mode.String(), mode.String()}
		switch {
		case mode == own:
		case v.is(catalog.Pooling):
			add(v.padded(mode, 0), text, "give the pool the unpadded input and padding "+v.pads().String(), chosen)
		default:
			add(v.set("pad_mode", mode.String()), text, fmt.Sprintf("pad in mode %v: %s", own, modeNames[own]), chosen)
		}
	}
}

func padValue(v *variant, add variants) {
	if v.padMode() != ops.PadConstant || v.pads().none() {
		return
	}
	zero := v.Inputs[0].Spec().Quantization.ZeroPointOf(0)
	switch value := v.get("value"); {
	case value != "" && value != "0":
		add(v.set("value", "0"), "the padding holds 0, not "+value,
			fmt.Sprintf("pass the constant: F.pad(x, %s, value=%s), or constant_values=%[2]s in tf.pad",
				v.pads().torch(), value))
	case v.is(catalog.Pooling):
		fix := fmt.Sprintf(`pad with the least value: F.pad(x, %s, value=float("-inf"))`, v.pads().torch())
		add(v.padded(ops.PadConstant, 0), "the padding holds 0, which wins over negative values", fix)
		if zero != 0 {
			add(v.padded(ops.PadConstant, float64(zero)),
				fmt.Sprintf("the padding holds real 0 (code %d), which wins over lower codes", zero), fix)
		}
	case v.is(catalog.Convolution) && zero != 0:
		add(v.padded(ops.PadConstant, 0), fmt.Sprintf("the padding holds code 0, not the zero point %d", zero),
			fmt.Sprintf("fill the padding with %d, or subtract the zero point before padding", zero))
	}
}

// padded returns v with its padding written into the input.
func (v *variant) padded(mode ops.PadMode, value float64) *variant {
	var amounts pads
	for _, a := range v.sizes().Axes {
		if v.get("ceil_mode") == "true" {
			a.After = min(a.After, max(a.Reach(), 0)) // More would add a window.
		}
		amounts = append(amounts, [2]int{a.Before, a.After})
	}
	return v.withInputPadded(ops.Pad{Padding: amounts, Mode: mode, Value: value}, "valid")
}

// withInputPadded returns v with the spatial axes of its input padded or
// cropped by op, and with another padding of its own.
func (v *variant) withInputPadded(op ops.Pad, padding string) *variant {
	spatial := op.Padding
	op.Padding = make([][2]int, len(v.axes()))
	copy(op.Padding[v.rowAxis():], spatial)
	x := paddedInput(v.Inputs[0], op)
	if x == nil {
		return nil
	}
	return v.with(catalog.Tensors{v.input().Name: x}, "padding", padding)
}

// paddedInput returns x padded by op, or nil if that fails or is too large.
func paddedInput(x ops.AnyTensor, op ops.Pad) ops.AnyTensor {
	spec := x.Spec()
	if output, err := op.Output(spec); err != nil || output.Shape.Len() > mostGrowth*spec.Shape.Len()+1<<22 {
		return nil
	}
	rawmem.MakeRoom(spec.Shape)
	padded, err := fast.Run(&op, fast.Options{Threads: 1}, x)
	if err != nil {
		return nil
	}
	return padded.Reshape(padded.Spec().Shape, spec.Quantization)
}
