package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

// weightAxes describes a kernel or a dense layer's matrix by letters: o for filters, i for inputs, and d, h, w.
type weightAxes struct {
	form    catalog.Form
	letters string // of the logical axes
	own     string // the order in which the case stores them
	// kept is the order that each framework stores them in.
	kept [C + 1]string
}

// weightAxes reports false unless v is a convolution, or a product with one matrix.
func (v *variant) weightAxes() (weightAxes, bool) {
	if !v.is(catalog.Convolution | catalog.Matrix) {
		return weightAxes{}, false
	}
	if v.is(catalog.Matrix) {
		_, form := v.factors()
		own := map[bool]string{false: "io", true: "oi"}[form.Transposed]
		return weightAxes{form, "io", own, how{PyTorch: "oi", Keras: "io", TFLite: "oi"}}, len(form.Shape) == 2
	}
	form, g := v.kernel(), v.sizes()
	letters, kept := "oihw", how{PyTorch: "oihw", ONNX: "oihw", Keras: "hwio", TFLite: "ohwi"}
	switch {
	case v.is(catalog.Transposed):
		letters, kept = "iohw", how{PyTorch: "iohw", ONNX: "iohw", Keras: "hwoi", TFLite: "ohwi"}
	case g.Groups > 1 && g.Groups == g.Channels:
		kept[TFLite] = "ihwo"
	}
	for f, order := range kept {
		kept[f] = v.spell(order)
	}
	return weightAxes{form, v.spell(letters), form.Axes, kept}, true
}

func (a weightAxes) shapeIn(order string) ops.Shape {
	return dims.Pick(a.form.Shape, axesIn(a.letters, order))
}

// portWeight writes expressions on w, a layer's weight as one framework keeps it. Each starts and
// ends with a reshape, so that it also holds for a depthwise kernel, and for one that has no rows.
type portWeight struct {
	weightAxes
	framework Framework
}

// transposed returns the calls that take memory in one order to another.
func (w portWeight) transposed(from, to string) string {
	if from == to {
		return ""
	}
	call := ".transpose"
	if w.framework == PyTorch {
		call = ".permute"
	}
	return ".reshape" + tuple(w.shapeIn(from)) + call + tuple(axesIn(from, to))
}

// restored returns the calls that undo storing the weight in one order and reading it in another.
func (w portWeight) restored(stored, read string) string {
	return w.transposed(w.kept[w.framework], read) + w.transposed(stored, w.kept[w.framework])
}

// taken returns the calls that pick the slices along one axis in some order.
func (w portWeight) taken(letter string, order []int) string {
	kept := w.kept[w.framework]
	return fmt.Sprintf(".reshape%s[%s%s]",
		tuple(w.shapeIn(kept)), strings.Repeat(":, ", strings.Index(kept, letter)), words.List(order))
}

// flipped returns the calls that reverse the spatial axes.
func (w portWeight) flipped() string {
	kept := w.kept[w.framework]
	axes, slicing := axesIn(kept, w.letters[2:]), slices.Repeat([]string{":"}, len(kept))
	if w.framework == PyTorch {
		return ".reshape" + tuple(w.shapeIn(kept)) + ".flip" + tuple(axes)
	}
	for _, axis := range axes {
		slicing[axis] = "::-1"
	}
	return ".reshape" + tuple(w.shapeIn(kept)) + "[" + strings.Join(slicing, ", ") + "]"
}

// adviseOnWeights writes a fix that applies some calls to the port's own weight.
func (v *variant) adviseOnWeights(what string, calls func(portWeight) string) string {
	axes, ok := v.weightAxes()
	var in how
	for f, statement := range (how{
		PyTorch: "with w = layer.weight: w.data = w.data%s.reshape(w.shape)",
		Keras:   "with w = layer.weights[0]: w.assign(w.numpy()%s.reshape(w.shape))",
		ONNX:    "with w the initializer's array: w = w%s.reshape(w.shape)",
		TFLite:  "with w the tensor's array: w = w%s.reshape(w.shape)",
	}) {
		if ok && axes.kept[f] != "" {
			in[f] = fmt.Sprintf(statement, calls(portWeight{axes, Framework(f)}))
		}
	}
	return v.advise(what, in)
}

// index spells the offset of a weight that is stored in some order, as in ((o*8 + i)*3 + h)*3 + w.
func (a weightAxes) index(order string) string {
	text := order[:1]
	for i, length := range a.shapeIn(order)[1:] {
		if i > 0 {
			text = "(" + text + ")"
		}
		text += fmt.Sprintf("*%d + %c", length, order[i+1])
	}
	return text
}
