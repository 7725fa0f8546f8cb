package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/ops"
)

// orders lists the permutations of some letters, starting with the likeliest.
func orders(letters string, likeliest ...string) []string {
	if len(letters) <= 1 {
		return []string{letters}
	}
	all := slices.Clone(likeliest)
	for i := range len(letters) {
		for _, rest := range orders(letters[:i] + letters[i+1:]) {
			if order := letters[i:i+1] + rest; !slices.Contains(all, order) {
				all = append(all, order)
			}
		}
	}
	return all
}

// axesIn returns where each letter of order stands in letters.
func axesIn(letters, order string) (axes []int) {
	for _, letter := range order {
		axes = append(axes, strings.IndexRune(letters, letter))
	}
	return axes
}

// stridesIn returns the step of each axis of a shape, whose axes are named by
// letters, when it is stored in another order. An axis of length 1 has none.
func stridesIn(shape ops.Shape, letters, order string) []int {
	strides, step := make([]int, len(shape)), 1
	for _, axis := range slices.Backward(axesIn(letters, order)) {
		if shape[axis] > 1 {
			strides[axis] = step
		}
		step *= shape[axis]
	}
	return strides
}

func dot(index, strides []int) (offset int) {
	for axis, i := range index {
		offset += i * strides[axis]
	}
	return offset
}

// misread returns v with a tensor's memory read in another way: the element at
// each logical index of its form is the one at the offset start + index·strides.
func (v *variant) misread(form catalog.Form, start int, strides []int) *variant {
	t := catalog.TensorsOf(v.Case)[form.Name]
	if v.get("layout") != ops.NC4HW4.String() {
		return v.with(catalog.Tensors{form.Name: restrided(t, form.Shape, stridesOf(form), start, strides)})
	}
	// Packed channels have no one stride, and there are more lanes than elements.
	result, to, from, size := blankLike(t)
	for _, index := range fill.Cells(form.Shape) {
		copy(to[form.Offset(index...)*size:][:size], from[(start+dot(index, strides))*size:])
	}
	return v.with(catalog.Tensors{form.Name: result})
}

// restrided returns a tensor like t. For each index of a shape, its element at index·to is t's at start + index·from.
func restrided(t ops.AnyTensor, shape ops.Shape, to []int, start int, from []int) ops.AnyTensor {
	rawmem.MakeRoom(shape)
	result := t.Clone()
	target, source := rawmem.Bytes(result), rawmem.Bytes(t)
	// The inner loop takes the longest axis.
	size, inner, rows := len(source)/shape.Len(), slices.Index(shape, slices.Max(shape)), slices.Clone(shape)
	rows[inner] = 1
	for _, index := range fill.Cells(rows) {
		i, j := dot(index, to), start+dot(index, from)
		for range shape[inner] {
			copy(target[i*size:][:size], source[j*size:])
			i, j = i+to[inner], j+from[inner]
		}
	}
	return result
}

// reorderFix says how to store a tensor in the order in which it is read.
func reorderFix(name, own, order string) string {
	if len(own) != len(order) {
		return fmt.Sprintf("read it as %s, or unpack it to %s first", own, order)
	}
	axes := strings.ReplaceAll(strings.Trim(fmt.Sprint(axesIn(own, order)), "[]"), " ", ", ")
	return fmt.Sprintf("transpose it from %s to %s, where a reshape only relabels: "+
		"%s.permute(%s).contiguous(), or np.transpose(%[3]s, (%[4]s)).copy()", own, order, name, axes)
}

// misreadFix says how to undo reading an image's memory in another order. It acts on the array that the port's
// layer gets now, which is in its framework's layout, whatever the case's is. The shape is in the order of nchw.
func (v *variant) misreadFix(shape ops.Shape, own, order string) string {
	letters := v.spell("nchw")
	held := how{PyTorch: letters, ONNX: letters, Keras: v.spell("nhwc"), TFLite: v.spell("nhwc")}[v.port]
	if held == "" || len(own) != len(order) {
		return reorderFix("x", own, order)
	}
	moved := func(from, to string) string {
		switch axes := tuple(axesIn(from, to)); {
		case from == to:
			return ""
		case v.port == PyTorch:
			return ".permute" + axes
		default:
			return ".transpose" + axes
		}
	}
	stored := dims.Pick(shape, axesIn(letters, own))
	stored[0] = -1
	return fmt.Sprintf("transpose it to %s, where a reshape only relabels; in %v, on the layer's input as it is now: "+
		"x = x%s.reshape%s%s", held, v.port, moved(held, order), tuple(stored), moved(own, held))
}

func inputLayout(v *variant, add variants) {
	form := v.input()
	rank, shape := len(form.Shape), v.output().Shape
	images := len(v.axes()) > 2
	if !images && (rank < 2 || rank > 4) {
		return
	}
	plain, own, likeliest := "nchw", cmp.Or(v.get("layout"), "nchw"), []string{"nchw", "nhwc"}
	if !images && rank < 4 {
		plain, own, likeliest = plain[4-rank:], plain[4-rank:], nil
	}
	letters, own := v.spell(plain), v.spell(own)
	seen := map[string]bool{}
	for _, layout := range orders(plain, likeliest...) {
		order := v.spell(layout)
		if order == own {
			continue
		}
		text, fix := fmt.Sprintf("the input's memory is read as %s, not %s", order, own), reorderFix("x", own, order)
		if v.axes() != "" && slices.Contains(likeliest, layout) {
			add(v.with(nil, "layout", layout), text+", and so is its shape", fix)
		}
		if images {
			fix = v.misreadFix(form.Shape, own, order)
		}
		in, out := stridesIn(form.Shape, letters, order), []int(nil)
		if len(shape) == rank {
			out = stridesIn(shape, own, order)
		}
		if key := fmt.Sprint(in, out); !seen[key] {
			seen[key] = true
			misread := v.misread(form, 0, in)
			add(misread, text, fix)
			if out != nil {
				add(misread.moved(storedBy(shape, out)), text+", and the output is written so", fix+"; transpose the output back")
			}
		}
	}
}

// otherLayout returns the order of a windowed operator's images in the layout that it does not have.
func (v *variant) otherLayout() string {
	return map[string]string{v.spell("nchw"): v.spell("nhwc"), v.spell("nhwc"): v.spell("nchw")}[v.axes()]
}

// outputLayout tries an output that was computed in the other layout, and not transposed back.
func outputLayout(v *variant, add variants) {
	own, order := v.axes(), v.otherLayout()
	if v.written != nil {
		return
	}
	back := axesIn(order, own)
	next := v.moved(func(at []int) []int { return dims.Pick(at, back) })
	next.shape = dims.Pick(v.output().Shape, axesIn(own, order))
	add(next, fmt.Sprintf("the output's axes are in the order %s, not %s", order, own), reorderFix("y", order, own))
}

// storedBy finds the cell that lands at an index when an output is written by other strides.
func storedBy(shape ops.Shape, strides []int) func(at []int) []int {
	return func(at []int) []int {
		offset, source := shape.Offset(at...), make([]int, len(at))
		for axis, stride := range strides {
			if stride > 0 {
				source[axis] = offset / stride % shape[axis]
			}
		}
		return source
	}
}
