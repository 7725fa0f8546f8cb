package diagnose

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

// factors returns the weights, or else the second input, which takes their place in a matrix product.
func (v *variant) factors() (ops.AnyTensor, catalog.Form) {
	if t, form := catalog.TensorOf(v.Case, catalog.Weights); t != nil {
		return t, form
	}
	d := catalog.Open(v.Case)
	return d.Tensor(d.Forms()[1].Name)
}

// transposedWeights tries the right matrix of a product with its memory read in the other order.
func transposedWeights(v *variant, add variants) {
	_, form := v.factors()
	last := len(form.Shape) - 1
	if last < 1 || min(form.Shape[last-1], form.Shape[last]) == 1 {
		return
	}
	own, theirs, strides := "[columns, depth]", "[depth, columns]", slices.Clone(form.Shape.Strides())
	if !form.Transposed {
		own, theirs = theirs, own
		strides[last-1], strides[last] = 1, form.Shape[last-1]
	}
	add(v.misread(form, 0, strides), fmt.Sprintf("%s's memory is read transposed: as %s, not %s", form.Name, theirs, own),
		"transpose it, where a reshape only relabels: w.mT.contiguous(), or np.swapaxes(w, -1, -2).copy()")
}
