package catalog_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
)

func TestDeclarationsFitTheCases(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, o := range catalog.All() {
		g, _ := generate.New(o)
		for range 30 {
			c, err := g.Case(r)
			if err != nil {
				t.Fatal(err)
			}
			_, hasGeometry := spatial.Of(c.Op, c.Inputs[0].Spec())
			weights, _ := catalog.TensorOf(c, catalog.Weights)
			needsWeights := o.Is(catalog.Convolution) || o.Is(catalog.Matrix) && len(c.Inputs) == 1
			if hasGeometry != o.Is(catalog.Windowed) || (weights != nil) != needsWeights {
				t.Fatalf("%s has the wrong traits", o.Name)
			}
			for _, form := range append(catalog.Open(c).Forms(), catalog.OutputForm(c)) {
				checkForm(t, o.Name, form)
			}
		}
	}
}

// checkForm requires a letter for each axis, and a place of its own for each logical index.
func checkForm(t *testing.T, op string, form catalog.Form) {
	t.Helper()
	if form.Axes != "" && len(form.Axes) != len(form.Spec.Shape) {
		t.Fatalf("%s: %s is %v, with the axes %q", op, form.Name, form.Spec, form.Axes)
	}
	taken := make([]bool, form.Spec.Shape.Len())
	for _, index := range fill.Cells(form.Shape) {
		offset := form.Offset(index...)
		if taken[offset] {
			t.Fatalf("%s: two cells of %s lie at %d", op, form.Name, offset)
		}
		taken[offset] = true
	}
	if spare := slices.Index(taken, false); spare >= 0 && len(form.Shape) == len(form.Spec.Shape) {
		t.Fatalf("%s: no cell of %s lies at %d", op, form.Name, spare)
	}
}

func TestTargetsExpectOnlyTheFirstOperators(t *testing.T) {
	first := []string{
		"avg_pool2d", "conv2d", "conv_transpose2d", "depthwise_conv2d", "elemwise",
		"mask_conv", "mask_propagate", "max_pool2d", "pad",
	}
	for _, o := range catalog.All() {
		if o.Is(catalog.Expected) != slices.Contains(first, o.Name) {
			t.Errorf("%s: a released target would get other cases than it was written for", o.Name)
		}
	}
}
