// Package preset holds ready-made cases for teaching, by name.
package preset

import (
	"fmt"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/ops"
)

const signal = `[[0,0,1,3,6,9,6,3,1,0,0,4,4,4]]`

// presets are convolutions, with their parameters and tensors as a case file spells them.
var presets = []struct{ name, note, params, input, kernel string }{
	{"sobel", "Sobel finds upright edges. K zooms in to the numbers",
		`"padding":"same","pad_mode":"edge"`, `"sample"`, `"sobel_x"`},
	{"1d", "A kernel slides along a signal, and finds its slope",
		`"padding":"valid"`, signal, `[[-1,0,1]]`},
	{"causal", "Padding on the left only: no output reads the future",
		`"padding":[[0,0],[2,0]]`, signal, `[[1,2,3]]`},
	{"causal_dilated", "Dilation 2 reaches twice as far into the past",
		`"padding":[[0,0],[4,0]],"dilation":[1,2]`, signal, `[[1,2,3]]`},
	{"blur", "A mean of 3×3 cells; zero padding darkens the rim",
		`"padding":"same"`, `"sample"`, `"blur"`},
	{"outline", "The Laplacian finds edges in every direction",
		`"padding":"same","pad_mode":"edge"`, `"sample"`, `"laplacian"`},
	{"atrous", "Dilation 2: nine weights span 5×5 cells",
		`"dilation":[2,2]`, `"7x7"`, `"sobel_x"`},
	{"pointwise", "A 1×1 kernel mixes channels, and never neighbours",
		`"padding":"valid"`, `"1x3x4x4"`, `[[[[1]],[[2]],[[1]]],[[[1]],[[0]],[[-1]]]]`},
}

// Names lists the presets, in an order fit for a class.
func Names() (names []string) {
	for _, p := range presets {
		names = append(names, p.name)
	}
	return names
}

// Case builds a preset. Its note says what to look for.
func Case(name string) (ops.Case, error) {
	for _, p := range presets {
		if p.name == name {
			return casefile.Decoder{}.Case(fmt.Appendf(nil,
				`{"name":%q,"note":%q,"op":"conv2d","params":{%s},"inputs":{"input":%s,"kernel":%s}}`,
				p.name, p.note, p.params, p.input, p.kernel))
		}
	}
	return ops.Case{}, fmt.Errorf("%s is no preset; %s", words.Quote(name), words.Suggest(name, Names()))
}
