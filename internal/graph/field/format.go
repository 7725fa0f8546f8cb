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
		run := 1
		for i+run < len(s.Layers) && s.Layers[i+run] == s.Layers[i] {
			run++
		}
		text := s.Layers[i].String()
		if run > 1 {
			text += fmt.Sprintf(" x%d", run)
		}
		parts, i = append(parts, text), i+run
	}
	return strings.TrimSpace(fmt.Sprintf("%vx%d %s", s.Input, cmp.Or(s.Channels, 1), strings.Join(parts, ", ")))
}

// String returns the text that ParseLayer reads, without default settings.
func (l Layer) String() string {
	text := string(l.Op) + both("x", l.Window[0], l.Window[1])
	add := func(setting, key, value, unset string) {
		if value != unset && l.Op.Has(setting) {
			text += " " + key + value
		}
	}
	add("stride", "s", both("x", cmp.Or(l.Stride[0], 1), cmp.Or(l.Stride[1], 1)), "1")
	add("dilation", "d", both("x", cmp.Or(l.Dilation[0], 1), cmp.Or(l.Dilation[1], 1)), "1")
	switch p := l.Padding; p.Auto {
	case ops.Explicit:
		add("padding", "p", both("x", both(":", p.Top, p.Bottom), both(":", p.Left, p.Right)), "0")
	case ops.SameUpper:
		text += " same"
	default:
		text += " " + p.Auto.String()
	}
	add("output_padding", "op", both("x", l.OutputPadding[0], l.OutputPadding[1]), "0")
	add("filters", "f", strconv.Itoa(l.Filters), "0")
	add("groups", "g", strconv.Itoa(l.Groups), "0")
	if l.Ceil && l.Op.Has("ceil") {
		text += " ceil"
	}
	return text
}

// both joins two values, or gives one if they are equal.
func both[T comparable](separator string, a, b T) string {
	if a == b {
		return fmt.Sprint(a)
	}
	return fmt.Sprintf("%v%s%v", a, separator, b)
}
