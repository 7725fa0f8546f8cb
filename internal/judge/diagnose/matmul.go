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

// transposedMatrices tries the right matrices of a product with their memory read in the other order.
func transposedMatrices(v *variant, add variants) {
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
		v.advise("exchange its last two axes by a transpose, where a reshape only relabels",
			how{PyTorch: "use b.mT", Keras: "use tf.linalg.matrix_transpose(b)"}))
}
