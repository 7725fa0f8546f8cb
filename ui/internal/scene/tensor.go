package scene

import (
	"math"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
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
		t.Width = max(t.Width, len(t.fit(offset, floatWidth)))
	}
}

// Exact spells the element at an offset with all of its digits.
func (t *Tensor) Exact(offset int) string { return Exact(t.Data, offset) }

// Exact spells an element so that typing it gives the same value.
func Exact(t ops.AnyTensor, offset int) string {
	dtype := t.Spec().DType
	if !dtype.IsFloat() {
		return strconv.FormatInt(t.Int(offset), 10)
	}
	if v := t.Float(offset); v == math.Trunc(v) && math.Abs(v) < 1e9 {
		return strconv.Itoa(int(v))
	}
	return strconv.FormatFloat(t.Float(offset), 'g', -1, 8*dtype.Size())
}

var shortExponent = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-")

// fit drops a float's digits until it takes no more than width.
func (t *Tensor) fit(offset, width int) string {
	text := t.Exact(offset)
	for digits := width; len(text) > width && digits > 0 && t.Spec.DType.IsFloat(); digits-- {
		text = shortExponent.Replace(strconv.FormatFloat(t.Data.Float(offset), 'g', digits, 64))
	}
	return text
}

// Text spells the element at an offset in at most Width columns.
func (t *Tensor) Text(offset int) string {
	if t.Data == nil {
		return "…"
	}
	if text := t.fit(offset, t.Width); len(text) <= t.Width {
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
