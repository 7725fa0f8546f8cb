package diagnose

import (
	"iter"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// weighted describes a layer of random values: its operator, its tensors' shapes, and its settings.
type weighted struct {
	op            string
	input, kernel ops.Shape
	filters       int
	settings      string
}

var (
	plainConv  = weighted{"conv2d", ops.Shape{1, 5, 12, 12}, ops.Shape{6, 5, 3, 3}, 6, "padding=same"}
	fusedConv  = weighted{"conv2d", ops.Shape{1, 14, 14, 4}, ops.Shape{6, 3, 3, 4}, 6, fusedSettings}
	codedConv  = weighted{"conv2d", fusedConv.input, fusedConv.kernel, 6, fusedSettings + " output_scale=0.05"}
	smallConv  = weighted{"conv2d", ops.Shape{1, 12, 3, 3}, ops.Shape{16, 12, 3, 3}, 16, "padding=same"}
	depthwise  = weighted{"depthwise_conv2d", ops.Shape{1, 3, 9, 9}, ops.Shape{6, 1, 3, 3}, 6, reflected}
	transposed = weighted{"conv_transpose2d", ops.Shape{1, 4, 6, 6}, ops.Shape{4, 3, 3, 2}, 6, grouped}
	signal     = weighted{"conv", ops.Shape{2, 4, 30}, ops.Shape{5, 4, 3}, 5, "dilation=2"}
	volume     = weighted{"conv", ops.Shape{1, 2, 6, 6, 6}, ops.Shape{4, 2, 2, 3, 2}, 4, ""}
	dense      = weighted{"matmul", ops.Shape{2, 20, 7}, ops.Shape{7, 5}, 5, ""}
	classifier = weighted{"matmul", ops.Shape{1, 40}, ops.Shape{24, 40}, 24, "transpose_b=true"}
	layerNorm  = weighted{"normalize", ops.Shape{2, 9, 6}, ops.Shape{6}, 6, "kind=layer axis=-1"}
)

const (
	fusedSettings = "layout=nhwc kernel_layout=ohwi activation=relu6"
	reflected     = "pad_mode=reflect padding=1"
	grouped       = "stride=2 groups=2 padding=1"
)

func (w weighted) build(tb testing.TB, seed uint64) ops.Case {
	tb.Helper()
	r, coded := rand.New(rand.NewPCG(seed, 3)), strings.Contains(w.settings, "output_scale")
	random := func(shape ops.Shape, size float64, dtype ops.DType, step float32) ops.AnyTensor {
		spec := ops.Spec{DType: ops.Float32, Shape: shape}
		if coded {
			spec.DType, size = dtype, size/float64(step)
			if dtype == ops.Int8 {
				spec.Quantization.Scale = []float32{step}
			}
		}
		t, _ := ops.New(spec)
		for i := range shape.Len() {
			t.SetFloat(i, size*(2*r.Float64()-1))
		}
		return t
	}
	o, _ := catalog.Lookup(w.op)
	tensors := catalog.Tensors{
		o.Tensors[0]: random(w.input, 2, ops.Int8, 0.02), "bias": random(ops.Shape{w.filters}, 1, ops.Int32, 2e-4),
	}
	tensors[map[bool]string{false: "kernel", true: "scale"}[w.op == "normalize"]] = random(w.kernel, 0.5, ops.Int8, 0.01)
	var settings []catalog.Setting
	for s := range strings.FieldsSeq(w.settings) {
		name, value, _ := strings.Cut(s, "=")
		settings = append(settings, catalog.Setting{Name: name, Value: value})
	}
	c, err := o.Build(tensors, settings)
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

// edit gives an element's new value, from its logical index and the old values.
type edit func(at []int, old func(at ...int) float64) float64

// ported returns a case with the output that it has once some of its tensors are edited.
func ported(tb testing.TB, c ops.Case, edits map[string]edit) ops.Case {
	tb.Helper()
	d := catalog.Open(c)
	for name, change := range edits {
		old, form := d.Tensor(name)
		changed := old.Clone()
		for _, at := range fill.Cells(form.Shape) {
			changed.SetFloat(form.Offset(at...), change(at, func(at ...int) float64 { return old.Float(form.Offset(at...)) }))
		}
		d.Put(name, changed)
	}
	other, err := d.Case(catalog.Readable)
	if err == nil {
		c.Got, err = fast.Run(other.Op, fast.Options{}, other.Inputs...)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

func times(gain func(at []int) float64) edit {
	return func(at []int, old func(...int) float64) float64 { return gain(at) * old(at...) }
}

func zeroedAt(axis, i int) edit {
	return times(func(at []int) float64 { return indicator(at[axis] != i) })
}

func takenFrom(axis int, order ...int) edit {
	return func(at []int, old func(...int) float64) float64 {
		from := slices.Clone(at)
		if at[axis] < len(order) {
			from[axis] = order[at[axis]]
		}
		return old(from...)
	}
}

// scrambled gives values that have no pattern.
func scrambled(at []int, old func(...int) float64) float64 {
	return old(at...) * math.Sin(float64(1+dot(at, []int{1009, 307, 53, 11, 3}[:len(at)])))
}

func wantCause(t *testing.T, c ops.Case, options Options, id, text string) Result {
	t.Helper()
	r := diagnosed(t, c, options)
	if idsOf(r.Causes) != id || !strings.Contains(r.Causes[0].Text, text) {
		t.Errorf("%s %v: got %s %v, want %s: %s", c.Op.Name(), c.Inputs[0].Spec(), r.Verdict, r.Causes, id, text)
	}
	if r.Explained != nil && diagnosed(t, *r.Explained, Options{}).Verdict != Match {
		t.Errorf("%s, %s: the explained case does not match", c.Op.Name(), text)
	}
	return r
}

// fit solves for a cause without the search that comes first.
func fit(t *testing.T, c ops.Case) (Cause, bool) {
	f := newSearch(c, catalog.Output(c), Options{}).newFitter(t.Context())
	cause, _, ok := f.explain(t.Context(), "bias")
	if !ok {
		cause, _, ok = f.explain(t.Context(), "weights")
	}
	return cause, ok
}

func wantFit(t *testing.T, c ops.Case, id, text string) {
	t.Helper()
	if found, _ := fit(t, c); found.ID != id || !strings.Contains(found.Text, text) {
		t.Errorf("%s %v: got %v, want %s: %s", c.Op.Name(), c.Inputs[0].Spec(), found, id, text)
	}
}

func TestBiasesAreSolvedFor(t *testing.T) {
	layers := []weighted{plainConv, fusedConv, codedConv, depthwise, transposed, signal, volume, dense, layerNorm}
	for _, w := range layers {
		for text, change := range map[string]edit{
			"doubled":           times(func([]int) float64 { return 2 }),
			"multiplied by 0.5": times(func([]int) float64 { return 0.5 }),
			"0 and 2, which":    takenFrom(0, 2, 1, 0),
			"other values":      scrambled,
		} {
			wantFit(t, ported(t, w.build(t, 1), map[string]edit{"bias": change}), "bias", text)
		}
	}
}

func TestWeightsAreSolvedFor(t *testing.T) {
	gains := times(func(at []int) float64 { return 0.5 + float64(at[0])/8 })
	oneWeight := times(func(at []int) float64 { return 1 - 3*indicator(slices.Equal(at, []int{2, 1, 0, 2})) })
	corner := times(func(at []int) float64 { return indicator(at[2] != 0 || at[3] != 2) })
	convs := []weighted{plainConv, fusedConv, codedConv, smallConv}
	for _, test := range []struct {
		layers []weighted
		edits  map[string]edit
		text   string
	}{
		{convs, map[string]edit{"kernel": zeroedAt(1, 3)}, "zero in input channel 3"},
		{append(convs, depthwise), map[string]edit{"kernel": corner}, "zero in tap [0,2]"},
		{convs[:3], map[string]edit{"kernel": oneWeight}, "weight in tap [0,2] of input channel 1 of filter 2 is"},
		{convs, map[string]edit{"kernel": takenFrom(1, 0, 3, 2, 1)}, "input channels are in order but for 1 and 3"},
		{convs[:3], map[string]edit{"kernel": takenFrom(1, 1, 2, 0)}, "input channels are in the order [1,2,0,3"},
		{append(convs, depthwise), map[string]edit{"kernel": takenFrom(0, 1, 4, 2, 3, 0)}, "filters are in the order [1,4,"},
		{convs[:2], map[string]edit{"kernel": gains, "bias": scrambled}, "a gain for each filter"},
		{convs[:1], map[string]edit{"kernel": zeroedAt(0, 4)}, "zero in filter 4"},
		{
			[]weighted{plainConv, fusedConv, codedConv, depthwise, transposed, signal, volume, dense},
			map[string]edit{"kernel": scrambled}, "have other values",
		},
		{[]weighted{classifier, dense}, map[string]edit{"kernel": zeroedAt(0, 6)}, "zero in input channel 6"},
		{[]weighted{layerNorm}, map[string]edit{"scale": scrambled}, "scale is multiplied by a gain for each channel"},
	} {
		for _, w := range test.layers {
			wantFit(t, ported(t, w.build(t, 1), test.edits), "weights", test.text)
		}
	}
}

func TestTheMostSpecificCauseWins(t *testing.T) {
	flipped := func(at []int, old func(...int) float64) float64 { return old(at[0], at[1], 2-at[2], 2-at[3]) }
	dropped := times(func([]int) float64 { return 0 })
	for ids, edits := range map[string]map[string]edit{
		"kernel_flip":      {"kernel": flipped},
		"bias+kernel_flip": {"kernel": flipped, "bias": dropped},
		"bias":             {"bias": scrambled},
		"weights":          {"kernel": scrambled, "bias": dropped},
	} {
		wantCause(t, ported(t, depthwise.build(t, 1), edits), Options{}, ids, "")
	}
}

func TestPaddingFixesSaySame(t *testing.T) {
	for _, test := range []struct {
		own, theirs string
		port        Framework
		text, fix   string
	}{
		{"[[0,1],[0,1]]", "[[1,0],[1,0]]", Keras, "not [[0,1],[0,1]] like SAME", `in Keras, padding="same"`},
		{"same", "1", PyTorch, "", "F.pad(x, (0, 1, 0, 1)) and padding=0"},
		{"1", "same", Keras, "like SAME, not [[1,1],[1,1]]", "keras.ops.pad(x, [[0,0],[1,1],[1,1],[0,0]])"},
		{"[[1,0],[1,0]]", "same", ONNX, "", "pads=[1,1,0,0]"},
	} {
		w := plainConv
		w.settings = "stride=2 padding=" + test.own
		c := w.build(t, 1)
		w.settings = "stride=2 padding=" + test.theirs
		c.Got = ported(t, w.build(t, 1), nil).Got
		r := wantCause(t, c, Options{Port: test.port}, "padding_split", test.text)
		if len(r.Causes) == 1 && !strings.Contains(r.Causes[0].Fix, test.fix) {
			t.Errorf("got the fix %q, want %q in it", r.Causes[0].Fix, test.fix)
		}
	}
}

func TestWhatNoFitCanCheckIsUnexplained(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for name, damage := range map[string]func(y ops.AnyTensor){
		"one cell": func(y ops.AnyTensor) { y.SetFloat(17, math.Mod(math.Abs(y.Float(17))+2.5, 5)) },
		"noise": func(y ops.AnyTensor) {
			for i := range y.Spec().Shape.Len() {
				y.SetFloat(i, y.Float(i)*(1-r.Float64()/8))
			}
		},
	} {
		for _, w := range []weighted{plainConv, fusedConv, codedConv, smallConv, depthwise, dense, classifier} {
			for _, edits := range []map[string]edit{nil, {"kernel": scrambled}, {"bias": scrambled}} {
				c := ported(t, w.build(t, 1), edits)
				damage(c.Got)
				if found, ok := fit(t, c); ok {
					t.Errorf("%s in %v: %v", name, w, found)
				}
			}
		}
	}
	c := ported(t, plainConv.build(t, 1), map[string]edit{"bias": scrambled})
	c.Got.SetFloat(500, math.NaN())
	for _, c := range []ops.Case{
		c, // The others have no outputs to spare.
		ported(t, smallConv.build(t, 1), map[string]edit{"kernel": scrambled}),
		ported(t, classifier.build(t, 1), map[string]edit{"bias": scrambled}),
	} {
		if found, ok := fit(t, c); ok {
			t.Errorf("%s: got %v", c.Op.Name(), found)
		}
	}
}

func TestAnotherLayersValuesAreNamed(t *testing.T) {
	other := catalog.TensorsOf(classifier.build(t, 2))
	options := Options{Layers: func(int) iter.Seq2[string, catalog.Tensors] {
		return maps.All(map[string]catalog.Tensors{"first": catalog.TensorsOf(dense.build(t, 2)), "second": other})
	}}
	for name, id := range map[string]string{"bias": "bias", "kernel": "weights"} {
		c := classifier.build(t, 1)
		port := (&variant{Case: c}).with(catalog.Tensors{name: other[name]})
		c.Got, _ = fast.Run(port.Op, fast.Options{}, port.Inputs...)
		wantCause(t, c, options, id, `another layer, "second"`)
	}
}

// reshapedFrom stores a kernel with its logical axes in one order, and reads it in another.
func reshapedFrom(shape ops.Shape, stored, read []int) edit {
	return func(at []int, old func(...int) float64) float64 {
		offset, from := dims.Pick(shape, read).Offset(dims.Pick(at, read)...), make([]int, len(at))
		for i, place := range dims.Pick(shape, stored).Index(offset) {
			from[stored[i]] = place
		}
		return old(from...)
	}
}

func TestKernelsReshapedInAnyOrder(t *testing.T) {
	oihw, hwio := []int{0, 1, 2, 3}, []int{2, 3, 1, 0}
	for _, test := range []struct {
		layer        weighted
		stored, read []int
		port         Framework
		text, fix    string
	}{
		{plainConv, hwio, oihw, PyTorch, "as oihw, not hwio", "w.data.reshape(3, 3, 5, 6).permute(3, 2, 0, 1)"},
		{codedConv, hwio, oihw, C, "as oihw, not hwio", "kernel[((h*3 + w)*4 + i)*6 + o]"},
		{fusedConv, oihw, hwio, Keras, "as hwio, not oihw", "w.numpy().reshape(6, 4, 3, 3).transpose(2, 3, 1, 0)"},
		{fusedConv, []int{0, 1, 3, 2}, oihw, PyTorch, "height and width", ".permute(0, 1, 3, 2)"},
		{fusedConv, []int{3, 0, 2, 1}, oihw, PyTorch, "as oihw, not wohi", ".permute(1, 3, 2, 0)"},
		{depthwise, hwio, oihw, PyTorch, "as oihw, not hwio", ".reshape(3, 3, 1, 6)"},
		{transposed, hwio, oihw, PyTorch, "as iohw, not hwoi", ".reshape(3, 2, 3, 4)"},
		{signal, hwio, oihw, PyTorch, "as oiw, not wio", ".reshape(3, 4, 5).permute(2, 1, 0)"},
		{volume, []int{2, 3, 4, 1, 0}, []int{0, 1, 2, 3, 4}, PyTorch, "as oidhw, not dhwio", ".permute(4, 3, 0, 1, 2)"},
		{dense, []int{1, 0}, []int{0, 1}, Keras, "as [inputs, outputs], not", ".reshape(5, 7).transpose(1, 0)"},
		{classifier, []int{0, 1}, []int{1, 0}, PyTorch, "as [outputs, inputs], not", ".reshape(40, 24).permute(1, 0)"},
	} {
		c := test.layer.build(t, 1)
		_, form := catalog.TensorOf(c, catalog.Weights)
		c = ported(t, c, map[string]edit{"kernel": reshapedFrom(form.Shape, test.stored, test.read)})
		wantCause(t, c, Options{}, "kernel_layout", "")
		r := wantCause(t, c, Options{Port: test.port}, "kernel_layout", test.text)
		if len(r.Causes) == 1 && !strings.Contains(r.Causes[0].Fix, test.fix) {
			t.Errorf("got the fix %q, want %q in it", r.Causes[0].Fix, test.fix)
		}
	}
}

func BenchmarkFit(b *testing.B) {
	layer := func(channels, size int, settings string) weighted {
		return weighted{"conv2d", ops.Shape{1, channels, size, size}, ops.Shape{channels, channels, 3, 3}, channels,
			"padding=same " + settings}
	}
	for name, test := range map[string]struct {
		weighted
		edit
		verdict string
	}{
		"512/dropped": {layer(512, 14, ""), zeroedAt(1, 3), Explained},
		"512/other":   {layer(512, 14, ""), scrambled, Unexplained},
		"128/other":   {layer(128, 56, ""), scrambled, Explained},
		"64/relu":     {layer(64, 56, "activation=relu"), scrambled, Explained},
	} {
		b.Run(name, func(b *testing.B) {
			c := ported(b, test.build(b, 1), map[string]edit{"kernel": test.edit})
			for b.Loop() {
				if r := diagnosed(b, c, Options{}); r.Verdict != test.verdict {
					b.Fatalf("got %s", r.Verdict)
				}
			}
		})
	}
}
