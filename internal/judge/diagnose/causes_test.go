package diagnose

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// described makes a case from an operator's name and settings. A tensor's values follow from its name alone.
func described(t *testing.T, description string) ops.Case {
	t.Helper()
	words := strings.Fields(description)
	c := catalogtest.Example(t, words[0], words[1:]...)
	for name, tensor := range catalog.TensorsOf(c) {
		if tensor == nil {
			continue
		}
		r, spec := rand.New(rand.NewPCG(uint64(name[0]), uint64(len(name)))), tensor.Spec()
		for i := range spec.Shape.Len() {
			switch {
			case name == "variance":
				tensor.SetFloat(i, 0.1+r.Float64())
			case spec.DType.IsFloat():
				tensor.SetFloat(i, 8*r.Float64()-4)
			case spec.DType == ops.Uint8:
				tensor.SetInt(i, r.Int64N(256))
			default:
				tensor.SetInt(i, r.Int64N(255)-127)
			}
		}
	}
	return c
}

// slip changes the other side's case before it runs, or its output after.
type slip struct {
	before func(c *ops.Case)
	after  func(y float64) float64
}

func normalizingWith(change func(op *ops.Normalize)) slip {
	return slip{before: func(c *ops.Case) { change(c.Op.(*ops.Normalize)) }}
}

func rowsApart(step int) slip {
	return slip{before: func(c *ops.Case) {
		x := c.Inputs[0].Clone()
		shape := x.Spec().Shape
		for i := range shape.Len() {
			width := shape[len(shape)-1]
			c.Inputs[0].SetFloat(i, 0)
			if from := i/width*step + i%width; from < shape.Len() {
				c.Inputs[0].SetFloat(i, x.Float(from))
			}
		}
	}}
}

func toBits(bits int) slip {
	return slip{after: func(y float64) float64 {
		fraction, exponent := math.Frexp(y)
		return math.Ldexp(math.RoundToEven(math.Ldexp(fraction, bits)), exponent-bits)
	}}
}

const (
	batchNorm  = "normalize shape=2x4x3x5 kind=batch has_scale=true has_bias=true has_mean=true epsilon=0.001"
	rowNorm    = "normalize shape=2x6x6 kind=layer axis=2 epsilon=0.001"
	image      = "conv2d size=8 channels=2 filters=3 kernel_size=3"
	codes      = " dtype=int8 input_scale=0.05 input_zero_point=-7 output_scale=0.9 output_zero_point=5"
	codedImage = image + codes + " kernel_scale=0.02 padding=1 stride=1"
	enlarge    = "resize shape=1x2x4x5 size=7,9"
)

// mistakes gives the original, the other side's settings or whole description, and words of the cause's text.
var mistakes = []struct {
	id, own, theirs string
	slip
	text string
	// solved is set if only got tells the change, so that Near lacks it.
	solved bool
}{
	{"epsilon", batchNorm, "epsilon=1e-5", slip{}, "1e-05 (the default of PyTorch", false},
	{"epsilon", rowNorm, "epsilon=0.037", slip{}, "0.037, not 0.001", true},
	{"statistics", batchNorm, "", normalizingWith(func(op *ops.Normalize) { op.Mean, op.Variance = nil, nil }),
		"the batch's own", false},
	{"statistics", batchNorm, "", normalizingWith(func(op *ops.Normalize) { op.Scale = nil }), "gamma", false},
	{"statistics", batchNorm, "", normalizingWith(func(op *ops.Normalize) { op.Mean = mapped(op.Mean, constant(0)) }),
		"the mean is dropped", false},
	{"statistics", "normalize shape=2x8x3x3 kind=group groups=2", "groups=4", slip{}, "4 groups", false},
	{"axis", rowNorm, "axis=1", slip{}, "[1,2], not axis 2", false},
	{"axis", "softmax shape=2x3x4 axis=2", "axis=1", slip{}, "axis 1, not 2", false},
	{"axis", "reduce shape=2x4x4 mode=mean axes=1", "axes=2", slip{}, "axis 2, not axis 1", false},
	{"coordinates", enlarge + " interpolation=linear", "coordinates=align_corners", slip{}, "align_corners", false},
	{"coordinates", enlarge + " interpolation=linear", "interpolation=cubic", slip{}, "cubic, not linear", false},
	{"coordinates", enlarge + " interpolation=linear", "size=8,10", slip{}, "the size is", true},
	{"pool_kind", "max_pool2d size=6 window=2 stride=2", "avg_pool2d size=6 window=2 stride=2", slip{},
		"its average", false},
	{"pool_kind", "avg_pool axes=1 size=12 window=3 stride=2", "max_pool axes=1 size=12 window=3 stride=2", slip{},
		"its maximum", false},
	{"pool_kind", "reduce shape=2x4x5 mode=mean axes=2", "mode=sum", slip{}, "their sum", false},
	{"window", image + " stride=1", "stride=2", slip{}, "the stride is 2x2", false},
	{"window", image + " stride=2,1", "stride=1,2", slip{}, "height and width", false},
	{"window", image + " stride=2 padding=0", "padding=same", slip{}, "SAME", false},
	{"window", image + " padding=same", "padding=0", slip{}, "not [[0,1],[0,1]]", false},
	{"window", "conv axes=1 size=13 kernel_size=3 padding=1", "stride=3", slip{}, "the stride is 3", false},
	{"window", "max_pool axes=3 size=5 window=3 stride=2 padding=1", "window=2 padding=0 stride=1", slip{},
		"the window is 2x2x2", true},
	{"window", "max_pool axes=3 size=6 window=3 stride=2 padding=1", "window=2 padding=0", slip{},
		"the window is 2x2x2", false},
	{"window", codedImage, "stride=2", slip{}, "the stride is 2x2", false},
	{"padding_split", "conv2d size=8 kernel_size=5 stride=2 padding=[[2,1],[2,1]]", "padding=same", slip{}, "SAME", false},
	{"quantization", codedImage, "input_zero_point=0", slip{}, "input's zero point is 0, not -7", false},
	{"quantization", codedImage, "output_zero_point=23", slip{}, "output's zero point is 23, not 5", true},
	{"quantization", codedImage, "output_scale=1.3", slip{}, "output's scale is 1.3, not 0.9", true},
	{"quantization", "dequantize shape=5x9 dtype=int8 input_scale=0.5", "input_scale=0.37", slip{}, "0.37", true},
	{"pitch", "conv2d size=7 channels=2 kernel_size=3", "", rowsApart(8), "rows are read 8 elements apart", false},
	{"pitch", "conv2d size=7 channels=2 kernel_size=3", "", rowsApart(10), "rows are read 10 elements apart", true},
	{"precision", image, "", toBits(8), "bfloat16", true},
	{"precision", image, "", toBits(11), "to float16", true},
	{"activation", image, "activation=relu", slip{}, "passes through relu", false},
	{"activation", codedImage + " activation=relu", "activation=relu6", slip{}, "relu6, not relu", false},
	{"activation", image + " activation=relu", "activation=none", slip{after: math.Tanh}, "tanh, not relu", false},
	{"activation", "elemwise mode=leaky_relu shape=5x9 alpha=0.1", "alpha=0.01", slip{}, "slope 0.01", false},
	{"activation", "elemwise mode=leaky_relu shape=5x9 alpha=0.1", "alpha=0.17", slip{}, "slope 0.17", true},
	{"activation", "elemwise mode=gelu shape=5x9", "mode=gelu_tanh", slip{}, "gelu_tanh, not gelu", false},
	{"activation", "softmax shape=3x5 axis=1", "log=true", slip{}, "log_softmax", false},
	{"activation", "softmax shape=3x5 axis=1", "", slip{before: func(c *ops.Case) {
		c.Inputs[0], _ = ref.Run(c.Op, c.Inputs...)
	}}, "of a softmax", false},
	{"operand_order", "concat shape=2x3x4 has_b=true axis=1", "", slip{before: func(c *ops.Case) {
		slices.Reverse(c.Inputs)
	}}, "a and b", false},
}

func TestEachMistakeIsNamedAndListed(t *testing.T) {
	for _, m := range mistakes {
		t.Run(m.id+"/"+m.text, func(t *testing.T) {
			description := m.own + " " + m.theirs
			if first, _, _ := strings.Cut(m.theirs, " "); first != "" && !strings.Contains(first, "=") {
				description = m.theirs
			}
			c, theirs := described(t, m.own), described(t, description)
			if m.before != nil {
				m.before(&theirs)
			}
			got, err := ref.Run(theirs.Op, theirs.Inputs...)
			if err != nil {
				t.Fatal(err)
			}
			if m.after != nil {
				got = mapped(got, m.after)
			}
			c.Got = got
			r := diagnosed(t, c, Options{})
			if idsOf(r.Causes) != m.id || !strings.Contains(r.Causes[0].Text, m.text) || r.Causes[0].Fix == "" {
				t.Errorf("got %s %v: %s", r.Verdict, r.Causes, r.Summary)
			}
			if !m.solved && !isListed(c, m.id) {
				t.Error("no neighbour gives the output")
			}
		})
	}
}

// isListed reports whether a neighbour gives c.Got.
func isListed(c ops.Case, id string) bool {
	for n := range (Options{}).Near(c, id) {
		if !slices.Equal(n.Output().Shape, c.Got.Spec().Shape) {
			continue
		}
		y, err := n.Run(fast.Options{})
		equal := err == nil
		for i := 0; equal && i < c.Got.Spec().Shape.Len(); i++ {
			equal = math.Abs(y.Float(i)-c.Got.Float(i)) < 1e-4
		}
		if equal {
			return true
		}
	}
	return false
}

// With one cell spoilt, no cause reproduces the output.
func TestASpoiltNeighbourIsUnexplainedAndAWholeOneIsNot(t *testing.T) {
	generated(t, 2, func(c ops.Case, r *rand.Rand) {
		neighbours := slices.Collect(Options{}.Near(c))
		if len(neighbours) == 0 {
			return
		}
		n := neighbours[r.IntN(len(neighbours))]
		got, err := n.Run(fast.Options{Algorithm: fast.Direct})
		if err != nil || !hasDistinct(got, 16) || !compare.SameKind(got.Spec(), c.Got.Spec()) {
			return
		}
		c.Got = got
		if result := diagnosed(t, c, Options{}); result.Verdict == Unexplained {
			t.Errorf("%s %v: %q is unexplained", c.Op.Name(), catalog.SettingsOf(c), n.Text)
		}
		offset := r.IntN(got.Spec().Shape.Len())
		if old := math.Abs(got.Float(offset)); old < 1e4 {
			got.SetFloat(offset, math.Mod(old+37, 100)+2)
			if result := diagnosed(t, c, Options{}); result.Verdict == Explained {
				t.Errorf("%s %v: a spoilt %q is explained by %v", c.Op.Name(), catalog.SettingsOf(c), n.Text, result.Causes)
			}
		}
	})
}

func TestAPackedInputThatIsReadAsPlainIsNamed(t *testing.T) {
	for _, channels := range []string{"1", "6"} {
		c := described(t, "pad shape=1x"+channels+"x3x3 layout=nc4hw4")
		misread, form := catalog.Open(c).Tensor("input")
		misread = misread.Clone()
		for offset, index := range fill.Cells(form.Shape) {
			misread.SetFloat(form.Offset(index...), c.Inputs[0].Float(offset))
		}
		c.Got, _ = ref.Run(c.Op, misread)
		requireCause(t, c, "input_layout", "read as nchw")
	}
}

func TestSaturationOfAMatrixProduct(t *testing.T) {
	const rows, depth, columns = 4, 8, 5
	a := &ops.Tensor[uint8]{Shape: ops.Shape{rows, depth}}
	b := &ops.Tensor[int8]{Shape: ops.Shape{depth, columns}}
	r := rand.New(rand.NewPCG(1, 1))
	for range rows * depth {
		a.Data = append(a.Data, uint8(200+r.IntN(56)))
	}
	for range depth * columns {
		b.Data = append(b.Data, int8(r.IntN(256)))
	}
	got := &ops.Tensor[int32]{Shape: ops.Shape{rows, columns}, Data: make([]int32, rows*columns)}
	for i := range got.Data {
		product := func(k int) int32 { return int32(a.Data[i/columns*depth+k]) * int32(b.Data[k*columns+i%columns]) }
		for k := 0; k < depth; k += 2 {
			got.Data[i] += min(max(product(k)+product(k+1), math.MinInt16), math.MaxInt16)
		}
	}
	c := ops.Case{Op: &ops.MatMul{}, Inputs: []ops.AnyTensor{a, b}, Got: got}
	if result := diagnosed(t, c, Options{}); idsOf(result.Causes) != "saturation" {
		t.Errorf("got %s %v", result.Verdict, result.Causes)
	}
}
