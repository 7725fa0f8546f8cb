package tensorio

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

// Hint is what a tensor is wanted for.
type Hint = catalog.Hint

// namedKernels are 3×3: nine weights, and what they are divided by.
var namedKernels = map[string][10]float64{
	"identity":  {0, 0, 0, 0, 1, 0, 0, 0, 0, 1},
	"ones":      {1, 1, 1, 1, 1, 1, 1, 1, 1, 1},
	"blur":      {1, 1, 1, 1, 1, 1, 1, 1, 1, 9},
	"box":       {1, 1, 1, 1, 1, 1, 1, 1, 1, 9},
	"gaussian":  {1, 2, 1, 2, 4, 2, 1, 2, 1, 16},
	"sharpen":   {0, -1, 0, -1, 5, -1, 0, -1, 0, 1},
	"laplacian": {0, 1, 0, 1, -4, 1, 0, 1, 0, 1},
	"edge":      {-1, -1, -1, -1, 8, -1, -1, -1, -1, 1},
	"emboss":    {-2, -1, 0, -1, 1, 1, 0, 1, 2, 1},
	"sobel_x":   {-1, 0, 1, -2, 0, 2, -1, 0, 1, 1},
	"sobel_y":   {-1, -2, -1, 0, 0, 0, 1, 2, 1, 1},
	"prewitt_x": {-1, 0, 1, -1, 0, 1, -1, 0, 1, 1},
	"prewitt_y": {-1, -1, -1, 0, 0, 0, 1, 1, 1, 1},
	"scharr_x":  {-3, 0, 3, -10, 0, 10, -3, 0, 3, 1},
	"scharr_y":  {-3, -10, -3, 0, 0, 0, 3, 10, 3, 1},
}

var (
	shapeSyntax = regexp.MustCompile(`^\d+( ?[xX×] ?\d+|,\d+)*$`)
	// inlineSyntax tells values from the name of a file that does not exist.
	inlineSyntax = regexp.MustCompile(`\n|^\{\s*"|^([\w.]+ ?[(=] ?)?\[|^[-+.\d][-+.,;\deE\s]*$`)
	wordSyntax   = regexp.MustCompile(`^[\w-]*$`)
)

// Load returns the tensor that a user has spelled: a file, a shape to fill with
// small numbers, a named kernel, the sample picture, or the values themselves.
// What has no type of its own is a [catalog.Untyped].
func Load(text string, hint Hint, limits limit.Limits) (ops.AnyTensor, error) {
	return filled(LoadUnfilled(text, hint, limits))
}

func filled(t ops.AnyTensor, err error) (ops.AnyTensor, error) {
	if err != nil {
		return nil, err
	}
	return catalog.Filled(t)
}

// LoadUnfilled is Load, except that a shape or a fill gives a [catalog.Unfilled].
func LoadUnfilled(text string, hint Hint, limits limit.Limits) (ops.AnyTensor, error) {
	text = strings.TrimSpace(text)
	weights, named := namedKernels[param.Word(text)]
	switch {
	case Exists(text):
	case param.Word(text) == sampleName:
		return sample(), limits.CheckShape(ops.Shape{sampleHeight, sampleWidth})
	case named:
		kernel := &ops.Tensor[float64]{Shape: ops.Shape{3, 3}}
		for _, w := range weights[:9] {
			kernel.Data = append(kernel.Data, w/weights[9])
		}
		return catalog.Untyped{AnyTensor: kernel, Stencil: true}, nil
	case shapeSyntax.MatchString(text):
		return fromShape(text, hint, limits)
	case inlineSyntax.MatchString(text):
		return ParseText([]byte(text), hint, limits)
	case wordSyntax.MatchString(text):
		names := append(slices.Sorted(maps.Keys(namedKernels)), sampleName)
		return nil, fmt.Errorf("%s is no file, shape or named kernel; %s", words.Quote(text), words.Suggest(text, names))
	}
	return readNamed(text, hint, limits)
}

// IsShape reports whether Load would make up the numbers of a text, which gives only their shape.
func IsShape(text string) bool { return shapeSyntax.MatchString(text) && !Exists(text) }

func fromShape(text string, hint Hint, limits limit.Limits) (t ops.AnyTensor, err error) {
	spec := hint.Spec
	if spec.Shape, err = param.Ints(text); err != nil {
		return nil, err
	}
	if len(spec.Shape) == 1 && hint.Sides > 0 {
		spec.Shape = slices.Repeat(spec.Shape, hint.Sides)
	}
	if err := limits.CheckShape(spec.Shape); err != nil {
		return nil, err
	}
	// A lone length for an image or a kernel cannot be taken for a value.
	if !strings.ContainsAny(text, "xX×") && (strings.Contains(text, ",") || hint.Sides == 0) {
		hint.Tell(fmt.Sprintf("%s is read as the shape %v, and filled with small numbers; to give values, write [%s]",
			text, spec.Shape, text))
	}
	rule := catalog.Readable(catalog.Form{Name: hint.Name, Role: hint.Role, Spec: spec})
	return catalog.Defer(spec, rule, true)
}
