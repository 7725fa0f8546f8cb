package explain

import (
	"math"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/ops"
)

// Exact stands for as many digits as it takes to type the same value again.
const Exact = -1

// spell rounds a float to some significant digits, but never its whole part,
// unless that has eight digits more. An integer keeps all, which a float64 may not.
func spell(dtype ops.DType, float float64, integer int64, digits int) string {
	if !dtype.IsFloat() {
		return strconv.FormatInt(integer, 10)
	}
	if dtype == ops.Float32 {
		float = float64(float32(float))
	}
	size := math.Abs(float)
	whole := size == math.Trunc(size) || digits != Exact && size >= math.Pow10(digits)
	if whole && size < math.Pow10(max(digits, 1)+8) {
		return strconv.FormatInt(int64(math.RoundToEven(float)), 10)
	}
	return strconv.FormatFloat(float, 'g', digits, 8*dtype.Size())
}

// Number spells a value from a trace.
func Number(v float64, digits int) string { return spell(ops.Float64, v, 0, digits) }

// Element spells the element of t at an offset.
func Element(t ops.AnyTensor, offset, digits int) string {
	return spell(t.Spec().DType, t.Float(offset), t.Int(offset), digits)
}

var shortExponent = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-")

// Fit drops a float element's digits until it takes no more than a width.
func Fit(t ops.AnyTensor, offset, width int) string {
	text := Element(t, offset, Exact)
	for digits := width; len(text) > width && digits > 0 && t.Spec().DType.IsFloat(); digits-- {
		text = shortExponent.Replace(strconv.FormatFloat(t.Float(offset), 'g', digits, 64))
	}
	return text
}

// Size spells some lengths as in 3×4.
func Size(lengths ops.Shape) string { return strings.ReplaceAll(lengths.String(), "x", "×") }
