package field

import (
	"cmp"
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

// Field is a layer's receptive field on an unbounded plane, for rows and then
// columns: output o depends on the Size inputs from o·Stride − Padding on,
// holes included. After upsampling, outputs fall into phases with different
// fields, and Size and Padding are those of the widest. A signal is one row.
type Field struct {
	Size, Stride, Padding [2]float64
	// Depth has the figures along the outermost axis of a volume, and is otherwise nil.
	Depth *Figures
	// Cells counts the layer's outputs along the input's rows and columns.
	Cells ops.HW
	// Global, unless it is empty, says where a path that is not local has joined,
	// as in squeeze-and-excite. The figures leave such paths out.
	Global string
	// Why, unless it is empty, says why there are no figures.
	Why string
}

// Figures is a field along one axis.
type Figures struct {
	Size    float64 `json:"size"`
	Stride  float64 `json:"stride"`
	Padding float64 `json:"padding"`
}

// field sums up what a value of some shape depends on. Its rows and columns must each have an axis to
// themselves, unless it is pooled: the single cell that pooling leaves needs none.
func (r reach) field(shape ops.Shape, pooled bool) Field {
	r.settle(shape)
	if !r.isLocal() {
		why := cmp.Or(r.why, r.global, "it depends on no input that has rows and columns")
		return Field{Why: why, Global: r.global}
	}
	f := Field{Size: [2]float64{1, 1}, Stride: [2]float64{1, 1}, Cells: ops.HW{1, 1}, Global: r.global}
	for i, l := range r.tracked() {
		if !l.cell.fills(shape) && (!pooled || l.cell.length > 1) {
			return Field{Why: errFlat.Error(), Global: r.global}
		}
		// Lanes along the first axis are separate images, of which the first stands for all.
		if l.lane.axis != 0 {
			l.blend()
		}
		size, padding, err := l.lanes[0].widest()
		if err != nil {
			return Field{Why: err.Error(), Global: r.global}
		}
		if stride := l.lanes[0].stride(); i == 0 {
			f.Depth = &Figures{size, stride, padding}
		} else {
			f.Size[i-1], f.Stride[i-1], f.Padding[i-1], f.Cells[i-1] = size, stride, padding, l.cell.length
		}
	}
	return f
}

// Sides lists the size, the stride and the padding. Each has one figure if all axes
// agree, and otherwise one for each axis, outermost first.
func (f Field) Sides() [3][]float64 {
	all := [3][]float64{f.Size[:], f.Stride[:], f.Padding[:]}
	for i, sides := range all {
		if d := f.Depth; d != nil {
			sides = append([]float64{[...]float64{d.Size, d.Stride, d.Padding}[i]}, sides...)
		}
		if slices.Min(sides) == slices.Max(sides) {
			sides = sides[:1]
		}
		all[i] = sides
	}
	return all
}
