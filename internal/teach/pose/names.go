package pose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// heading returns the title and the caption of a plane, which is alone or among others of its tensor.
func (f *frame) heading(p explain.Plane, amongOthers bool) (title, caption string) {
	which := f.planeName(p.Tensor, p.Index)
	switch {
	case f.isWindowed() && p.Role == catalog.Bias:
		return p.Name, ""
	case f.isWindowed() && amongOthers && p.Role == catalog.Weights:
		return "its kernel", ""
	case f.isWindowed() && amongOthers:
		return which, ""
	case which == "" && len(p.Shape) > 2 && !p.IsSignal() && !f.Operator.Is(catalog.Elementwise|catalog.Moving):
		return titled(p.Name, explain.Size(p.Shape[len(p.Shape)-2:])), turnedNote(p.Tensor)
	}
	return titled(p.Name, f.shapeInWords(p.Tensor)[0]), cmp.Or(which, turnedNote(p.Tensor))
}

// planeName says which of a tensor's planes holds an index, as in "channel 2". It is empty if there is no other.
func (c *subject) planeName(t explain.Tensor, index []int) string {
	axes := outer(t.Shape)
	if !c.forward.Operator.Is(catalog.Windowed) || len(axes) < 2 {
		if axes.Len() == 1 {
			return ""
		}
		return "plane " + strings.Trim(words.List(index[:len(axes)]), "[]")
	}
	nouns := []string{"image", "channel", "slice"}
	if strings.TrimPrefix(t.Name, "∂") == "kernel" {
		nouns[0] = "filter"
		if !c.forward.Slides() {
			nouns[0], nouns[1] = nouns[1], nouns[0]
		}
	}
	var parts []string
	for axis, length := range axes {
		if length > 1 || index[axis] != 0 {
			parts = append(parts, fmt.Sprint(nouns[axis], " ", index[axis]))
		}
	}
	return strings.Join(parts, ", ")
}

// place names a cell of a tensor, as in "channel 2, row 1, column 0".
func (c *subject) place(t explain.Tensor, index []int) string {
	at := explain.LastTwo(index, 0)
	cell := fmt.Sprintf("row %d, column %d", at.Y, at.X)
	if planeBounds(t).Dy() == 1 {
		cell = fmt.Sprint("column ", at.X)
	}
	parts := slices.DeleteFunc([]string{c.planeName(t, index), cell}, func(part string) bool { return part == "" })
	return strings.Join(parts, ", ")
}

func capitalized(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}
