package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
)

// mostReordered bounds the kernels that are tried in rare orders, each of which takes a copy.
const mostReordered = 1 << 18

// reshaping is a kernel that is stored in one order of its axes, and read in another.
type reshaping struct{ stored, read string }

// reshapings lists the mistakes with a kernel's axes, the likeliest first.
func (v *variant) reshapings(a weightAxes) (all []reshaping) {
	usual := slices.Concat([]string{a.kept[v.original], a.own, a.kept[v.port]}, a.kept[:])
	if v.is(catalog.Convolution) {
		usual = append(usual, v.spell("oihw"), v.spell("hwio"), v.spell("ihwo"))
	}
	usual = slices.DeleteFunc(usual, func(order string) bool { return order == "" })
	port := cmp.Or(a.kept[v.port], a.own)
	if v.port != UnknownFramework {
		for _, stored := range usual {
			all = append(all, reshaping{stored, port})
		}
	}
	for _, order := range usual {
		all = append(all, reshaping{a.own, order}, reshaping{order, a.own})
	}
	for _, stored := range usual {
		for _, read := range usual {
			all = append(all, reshaping{stored, read})
		}
	}
	if v.is(catalog.Matrix) {
		return all
	}
	spatial := a.letters[2:]
	for _, order := range orders(spatial) {
		for _, read := range append([]string{port}, usual...) {
			all = append(all, reshaping{strings.Replace(read, spatial, order, 1), read})
		}
	}
	if a.form.Shape.Len() > mostReordered {
		return all
	}
	for _, layout := range orders("oihw") {
		order := v.spell(layout)
		all = append(all, reshaping{a.own, order})
		if len(v.changes) == 0 {
			all = append(all, reshaping{order, port}, reshaping{order, a.kept[PyTorch]}, reshaping{order, a.kept[Keras]})
		}
	}
	return all
}

// trace tells reshapings apart by where some of the weights come from.
func (a weightAxes) trace(r reshaping) string {
	var sources []int
	read, stored, back := stridesIn(a.form.Shape, a.letters, r.read), a.shapeIn(r.stored), axesIn(r.stored, a.letters)
	for _, offset := range compare.Spread(a.form.Shape.Len(), 32) {
		source := stored.Index(dot(a.form.Shape.Index(offset), read))
		sources = append(sources, a.form.Shape.Offset(dims.Pick(source, back)...))
	}
	return fmt.Sprint(sources)
}

func kernelLayout(v *variant, add variants) {
	a, ok := v.weightAxes()
	if !ok {
		transposedMatrices(v, add)
		return
	}
	kernel, shape := catalog.TensorsOf(v.Case)[a.form.Name], a.form.Shape
	own, seen := stridesOf(a.form), map[string]bool{a.trace(reshaping{a.own, a.own}): true}
	all := v.reshapings(a)
	for i, r := range all {
		if slices.Contains(all[:i], r) {
			continue
		}
		trace := a.trace(r)
		if seen[trace] {
			continue
		}
		seen[trace] = true
		memory := kernel
		if r.stored != a.own {
			memory = restrided(kernel, shape, stridesIn(shape, a.letters, r.stored), 0, own)
		}
		misread := restrided(memory, shape, own, 0, stridesIn(shape, a.letters, r.read))
		add(v.with(catalog.Tensors{a.form.Name: misread}).keyed(r.stored+" "+r.read), a.describe(r), v.reshapingFix(a, r))
	}
	for _, layout := range []string{"oihw", "hwio", "ohwi", "ihwo"} {
		if order := v.spell(layout); v.is(catalog.Convolution) && order != a.own {
			add(v.with(nil, "kernel_layout", layout),
				fmt.Sprintf("the kernel's memory is read as %s, not %s, and so is its shape", order, a.own),
				fmt.Sprintf("transpose it from %s to %s, with its axes in the order %s, and give the layer that shape",
					a.own, order, tuple(axesIn(a.own, order))))
		}
	}
}

func (a weightAxes) describe(r reshaping) string {
	if len(a.letters) == 2 {
		names := map[string]string{"io": "[inputs, outputs]", "oi": "[outputs, inputs]"}
		return fmt.Sprintf("%s's memory is read transposed: as %s, not %s", a.form.Name, names[r.read], names[r.stored])
	}
	text := fmt.Sprintf("the kernel's memory is read as %s, not %s", r.read, r.stored)
	if strings.Replace(r.read, "hw", "wh", 1) == r.stored || strings.Replace(r.stored, "hw", "wh", 1) == r.read {
		text += ": its height and width are exchanged"
	}
	return text
}

func (v *variant) reshapingFix(a weightAxes, r reshaping) string {
	what := fmt.Sprintf("transpose it from %s to %s, where a reshape only relabels", r.stored, r.read)
	return v.adviseOnWeights(v.advise(what, how{C: "or read it as it is stored: kernel[" + a.index(r.stored) + "]"}),
		func(w portWeight) string { return w.restored(r.stored, r.read) })
}
