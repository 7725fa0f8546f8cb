package scene

import (
	"math"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
)

// Tensor is a tensor as a grid shows it.
type Tensor struct {
	catalog.Form
	Data  ops.AnyTensor // nil while an output is being computed
	Width int           // of the widest Text

	zero, reach float64
	levels      map[int][]level // of each large plane, by its first offset
}

const (
	measured   = 4096 // the most elements that decide a tensor's width and shading
	floatWidth = 6    // columns enough for a float of any size
)

func newTensor(form catalog.Form, data ops.AnyTensor) *Tensor {
	t := &Tensor{Form: form, Data: data, Width: 1, zero: float64(form.Spec.Quantization.ZeroPointOf(0))}
	if data == nil {
		t.Width = 3
		return t
	}
	t.summarize()
	length := form.Spec.Shape.Len()
	// An odd step does not keep to one channel or column of the usual even sizes.
	step := length/measured | 1
	for offset := 0; offset < length; offset += step {
		t.widenFor(offset)
		if v := math.Abs(data.Float(offset) - t.zero); v > t.reach && !math.IsInf(v, 0) {
			t.reach = v
		}
	}
	if step > 1 && t.Width < floatWidth {
		t.Width++
	}
	return t
}

// widenFor makes room for the element at an offset.
func (t *Tensor) widenFor(offset int) {
	if t.Width < floatWidth || !t.Spec.DType.IsFloat() {
		t.Width = max(t.Width, len(explain.Fit(t.Data, offset, floatWidth)))
	}
}

// Exact spells the element at an offset with all of its digits.
func (t *Tensor) Exact(offset int) string { return explain.Element(t.Data, offset, explain.Exact) }

// Text spells the element at an offset in at most Width columns.
func (t *Tensor) Text(offset int) string {
	if t.Data == nil {
		return "…"
	}
	if text := explain.Fit(t.Data, offset, t.Width); len(text) <= t.Width {
		return text
	}
	return strings.Repeat("#", t.Width)
}

// Share returns an element's distance from the zero point, over the largest.
func (t *Tensor) Share(offset int) float64 {
	if t.Data == nil || t.reach == 0 {
		return 0
	}
	return (t.Data.Float(offset) - t.zero) / t.reach
}
