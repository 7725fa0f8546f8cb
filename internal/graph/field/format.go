package field

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/ops"
)

// String returns the line from which Parse makes the same input and layers.
func (s Stack) String() string {
	var parts []string
	for i := 0; i < len(s.Layers); {
		text, run := s.Layers[i].String(), 1
		isNamed := s.Layers[i].From != "" || s.Layers[i].As != ""
		for !isNamed && i+run < len(s.Layers) && s.Layers[i+run].String() == text {
			run++
		}
		if run > 1 {
			text += fmt.Sprintf(" x%d", run)
		}
		parts, i = append(parts, text), i+run
	}
	return strings.TrimSpace(fmt.Sprintf("%vx%d %s", s.Input, cmp.Or(s.Channels, 1), strings.Join(parts, ", ")))
}

// String returns the text that ParseLayer reads, without default settings.
func (l Layer) String() string {
	text := string(l.Op)
	switch main := l.Op.mainSetting(); {
	case main == "window" || main == "size" || main == "factor":
		text += both("x", l.Window[0], l.Window[1])
	case l.Op == dense:
		text, l.Filters = text+strconv.Itoa(l.Filters), 0
	case l.Op.joins():
		text += " " + l.With
	}
	add := func(setting, key, value, unset string) {
		if value != unset && l.Op.Has(setting) {
			text += " " + key + value
		}
	}
	flag := func(setting, word string, on bool) {
		if on {
			add(setting, "", word, "")
		}
	}
	add("stride", "s", both("x", cmp.Or(l.Stride[0], 1), cmp.Or(l.Stride[1], 1)), "1")
	add("dilation", "d", both("x", cmp.Or(l.Dilation[0], 1), cmp.Or(l.Dilation[1], 1)), "1")
	switch p := l.Padding; p.Auto {
	case ops.Explicit:
		add("padding", "p", both("x", both(":", p.Top, p.Bottom), both(":", p.Left, p.Right)), "0")
		flag("padding", "p0", l.Op == pad && p == ops.Padding{})
	case ops.SameUpper:
		add("padding", "", "same", "")
	default:
		add("padding", "", p.Auto.String(), "")
	}
	add("padding_mode", "", keyOf(padModes, l.PadMode), "zeros")
	add("mode", "", keyOf(interpolations, l.Interpolation), "nearest")
	add("rate", "", strconv.FormatFloat(l.Rate, 'f', -1, 64), "0")
	add("output_padding", "op", both("x", l.OutputPadding[0], l.OutputPadding[1]), "0")
	add("filters", "f", strconv.Itoa(l.Filters), "0")
	add("groups", "g", strconv.Itoa(l.Groups), "0")
	flag("ceil", "ceil", l.Ceil)
	flag("align_corners", "align_corners", l.AlignCorners)
	flag("bias", "nobias", l.NoBias)
	flag("affine", "noaffine", l.NoAffine)
	flag("crop", "crop", l.Crop)
	if l.From != "" {
		text += " from " + l.From
	}
	if l.As != "" {
		text += " as " + l.As
	}
	return text
}

func keyOf[T comparable](choices map[string]T, chosen T) string {
	for key, value := range choices {
		if value == chosen {
			return key
		}
	}
	return ""
}

// both joins two values, or gives one if they are equal.
func both[T comparable](separator string, a, b T) string {
	if a == b {
		return fmt.Sprint(a)
	}
	return fmt.Sprintf("%v%s%v", a, separator, b)
}
