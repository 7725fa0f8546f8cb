package onnx

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
)

var (
	square, perChannel = input(1, 2, 1, 2), floats("w", []int{2}, 10, 20)
	scales             = slices.Concat(floats("one", nil, 1), floats("two", nil, 2), floats("half", nil, 0.5),
		uint8s("u0", nil, 0), uint8s("u1", nil, 1), int8s("i0", nil, 0), int8s("i1", nil, 1))
)

func names(list string) []string { return strings.Split(list, " ") }

// codes makes x uint8, and defines the scales and zero points above.
func codes(dims ...int) []byte { return slices.Concat(typedInput("x", 2, dims...), scales) }

// lateZero makes z the greatest code of x, which is known only when the model runs.
var lateZero = op("ReduceMax", "z", x, with("keepdims", 0))

// computed has files with their output, for an x of 1, 2, 3 and so on.
var computed = map[string]struct {
	file []byte
	want []float64
}{
	"paddings": {
		fileOfSet(1, input(2), op("Pad", "y", x, with("paddings", 1, 2), withFloat("value", 9))),
		[]float64{9, 1, 2, 9, 9},
	},
	"broadcast from an axis": {
		fileOfSet(6, square, perChannel, op("Add", "y", xw, with("broadcast", 1), with("axis", 1))),
		[]float64{11, 12, 23, 24},
	},
	"cast to a name": {
		fileOfSet(1, input(2), int64s("i", 3, 4), op("Cast", "w", from("i"), withText("to", "FLOAT")),
			op("Mul", "y", xw)),
		[]float64{3, 8},
	},
	"slopes for channels": {
		fileOfSet(6, square, perChannel, op("Neg", "n", x), op("PRelu", "y", from("n", "w"))),
		[]float64{-10, -20, -60, -80},
	},
	"slopes that broadcast": {
		file(square, perChannel, op("Neg", "n", x), op("PRelu", "y", from("n", "w"))), []float64{-10, -40, -30, -80},
	},
	"first upsample": {
		fileOfSet(1, input(1, 1, 1, 2), op("Upsample", "y", x, withFloat("height_scale", 1), withFloat("width_scale", 3))),
		[]float64{1, 1, 1, 2, 2, 2},
	},
	"first tile": {
		fileOfSet(1, input(2, 1), floats("n", nil, 2), floats("a", nil, 1), op("Tile", "y", names("x n a"))),
		[]float64{1, 1, 2, 2},
	},
	"old softmax flattens": {
		fileOfSet(11, square, op("Sign", "s", x), op("Softmax", "y", from("s"))), []float64{0.25, 0.25, 0.25, 0.25},
	},
	"new softmax does not": {
		file(square, op("Sign", "s", x), op("Softmax", "y", from("s"), with("axis", 1))), []float64{0.5, 0.5, 0.5, 0.5},
	},
	"scales for groups": {
		fileOfSet(18, input(1, 4, 1), perChannel, floats("b", []int{2}, 1, 2),
			op("GroupNormalization", "y", names("x w b"), with("num_groups", 2), withFloat("epsilon", 0))),
		[]float64{-9, 11, -18, 22},
	},
	"no infinity to detect": {
		file(input(2), op("IsInf", "b", x, with("detect_negative", 0), with("detect_positive", 0)),
			op("Cast", "y", from("b"), with("to", 1))),
		[]float64{0, 0},
	},
	"integer exponent": {file(input(3), int64s("w", 2), op("Pow", "y", xw)), []float64{1, 4, 9}},
	"float exponent": {
		file(typedInput("x", 6, 4), floats("w", nil, 0.5), op("Pow", "y", xw)), []float64{1, 1, 1, 2},
	},
	"cast to half": {
		file(input(1), floats("w", nil, 2048), op("Add", "s", xw), op("Cast", "y", from("s"), with("to", 10))),
		[]float64{2048},
	},
	"long sum":  {file(input(2), op("Sum", "y", slices.Repeat(x, 50))), []float64{50, 100}},
	"long mean": {file(input(2), op("Mean", "y", slices.Repeat(x, 7))), []float64{1, 2}},
	"long concat": {
		file(input(1), perChannel, op("Concat", "y", names("x x x x x w x w"), with("axis", 0))),
		[]float64{1, 1, 1, 1, 1, 10, 20, 1, 10, 20},
	},
	"gemm": {
		file(input(1, 2), floats("w", []int{2, 2}, 1, 2, 3, 4), floats("b", nil, 1),
			op("Gemm", "y", names("x w b"), with("transB", 1), withFloat("alpha", 2), withFloat("beta", 3))),
		[]float64{13, 25},
	},
	"blocks by depth": {
		file(input(1, 8, 1, 1), op("DepthToSpace", "y", x, with("blocksize", 2))), []float64{1, 3, 5, 7, 2, 4, 6, 8},
	},
	"backwards": {
		file(input(5), int64s("a", -1), int64s("b", -99), int64s("c", 0), int64s("d", -2),
			op("Slice", "y", names("x a b c d"))),
		[]float64{5, 3, 1},
	},
	"empty shapes": {
		file(input(2), op("Shape", "s", x), op("Shape", "none", x, with("end", 0)), op("Mul", "m", names("none s")),
			op("Cast", "k", from("m"), with("to", 7)), op("ReduceProd", "p", from("k")),
			op("Concat", "w", names("k s p none"), with("axis", 0)), op("Expand", "y", xw)),
		[]float64{1, 2, 1, 2},
	},
	"range": {
		file(input(4), op("Size", "n", x), int64s("a", 1), int64s("b", 2), op("Range", "w", names("a n b")),
			op("Gather", "y", xw)),
		[]float64{2, 4},
	},
	"shape of an opaque node": {
		file(input(2, 2), op("Mystery", "m", x), declared("m", 1, 4), op("Shape", "w", from("m")),
			op("Reshape", "y", xw)),
		[]float64{1, 2, 3, 4},
	},
	"unused indices": {file(input(1, 1, 2, 2), op("MaxPool", "y", x, pool2, texts(2, "i"))), []float64{4}},
	"indices over padding": {
		file(input(1, 2, 2, 2), op("Neg", "n", x),
			op("MaxPool", "p", from("n"), pool2, with("pads", 1, 0, 0, 1), texts(2, "y"))),
		[]float64{0, 1, 0, 1, 4, 5, 4, 5},
	},
	"indices by columns": {
		file(input(1, 1, 2, 3), op("MaxPool", "p", x, pool2, with("storage_order", 1), texts(2, "y"))), []float64{3, 5},
	},
	"used indices": {
		file(input(1, 1, 2, 2), op("MaxPool", "y", x, pool2, texts(2, "i")), op("Neg", "n", from("i"))), []float64{4},
	},
	"mask": {
		file(input(2), op("Dropout", "d", x, texts(2, "m")), perChannel, op("Where", "y", names("m d w"))),
		[]float64{1, 2},
	},
	"functions": {
		slices.Concat(file(input(2), perChannel, op("Outer", "y", xw, own, withFloat("slope", 0.5))),
			define("Outer", [][]byte{
				op("Inner", "t", names("p q"), own, referring("a", "slope")),
				op("Inner", "r", names("t q"), own, referring("a", "absent")),
			}),
			define("Inner", [][]byte{
				op("Sub", "t", names("p q")), op("LeakyRelu", "r", from("t"), referring("alpha", "a")),
			}, nested(11, texts(1, "a"), nested(7, floatBytes(2))))),
		[]float64{-29, -58},
	},
	"a branch known beforehand": {
		file(input(2), op("If", "y", from("c"), branch("then_branch", op("Mystery", "r", x)),
			branch("else_branch", perChannel, op("Add", "r", names("later w")))),
			op("Neg", "later", x), op("Size", "n", x), op("Less", "c", names("n n"))),
		[]float64{9, 18},
	},
	"tuples of indices": {
		file(input(2, 3), initializer("w", 7, []int{2, 2}, packed(7, 1, -1, 0, 1)), op("GatherND", "y", xw)),
		[]float64{6, 2},
	},
	"an index for each cell": {
		file(input(2, 3), initializer("w", 7, []int{2, 1}, packed(7, -1, 0)),
			op("GatherElements", "y", xw, with("axis", 1))),
		[]float64{3, 4},
	},
	"assignment": {
		file(input(2, 3), perChannel, initializer("i", 7, []int{2, 2}, packed(7, 1, -1, 0, 1)),
			op("ScatterND", "y", names("x i w"))),
		[]float64{1, 20, 3, 4, 5, 10},
	},
	"ties go to even": {
		file(input(5), scales, op("QuantizeLinear", "y", names("x two u1"))), []float64{1, 2, 3, 3, 3},
	},
	"blocks of scales": {
		file(codes(3), perChannel, op("DequantizeLinear", "y", xw, with("axis", 0), with("block_size", 2))),
		[]float64{10, 20, 60},
	},
	"four-bit codes saturate": {
		file(input(5), scales, op("QuantizeLinear", "q", names("x half"), with("output_dtype", 22)),
			op("DequantizeLinear", "y", names("q half"))),
		[]float64{1, 2, 3, 3.5, 3.5},
	},
	"range of the input": {
		file(input(5), op("DynamicQuantizeLinear", "y", x, texts(2, "s", "z"))), []float64{51, 102, 153, 204, 255},
	},
	"late zero point": {
		file(codes(1, 1, 3), lateZero, int8s("w", []int{1, 1, 2}, 3, 6), op("ConvInteger", "y", names("x w z i1"))),
		[]float64{-9, -2},
	},
	"late zero point and padding": {
		file(codes(1, 2, 2), lateZero, int8s("w", []int{2, 1, 2}, 3, 6, 2, 4),
			op("ConvInteger", "y", names("x w z i1"), with("pads", 1, 1), with("group", 2))),
		[]float64{-15, -16, -4, -3, -1, 0},
	},
	"late zero point of the weights": {
		file(codes(1, 1, 3), lateZero, uint8s("w", []int{1, 1, 2}, 5, 2), op("ConvInteger", "y", names("x w u1 z"))),
		[]float64{-1, 0},
	},
	"late zero point in a product": {
		file(codes(1, 3), lateZero, int8s("w", []int{3, 2}, 2, 3, 4, 5, 6, 7),
			op("MatMulInteger", "y", names("x w z i1"))),
		[]float64{-5, -8},
	},
	"dynamic product": {
		file(input(1, 5), scales, perChannel, int8s("b", []int{5, 2}, 1, 0, 1, 0, 1, 0, 1, 0, 1, 2),
			op("DynamicQuantizeMatMul", "y", names("x b two i0 w"), microsoft)),
		[]float64{40, 40},
	},
	"uint8 in and int8 out": {
		file(codes(1, 1, 3), int8s("w", []int{1, 1, 1}, -4), op("QLinearConv", "y", names("x one u1 w one i0 two i1"))),
		[]float64{1, -1, -3},
	},
	"codes interpolated": {
		file(codes(2), int64s("w", 4), op("Resize", "y", from("x", "", "", "w"), withText("mode", "linear"))),
		[]float64{1, 1, 1, 2},
	},
	"codes added": {
		file(codes(3), op("QLinearAdd", "y", names("x two u1 x one u0 half u1"), microsoft)), []float64{3, 9, 15},
	},
	"codes joined": {
		file(codes(2), op("QLinearConcat", "y", names("one u1 x one u1 x two u0"), microsoft, with("axis", 0))),
		[]float64{1, 2, 3, 5},
	},
	"reshaped codes joined": {
		file(codes(1, 2), int64s("w", 2), op("Reshape", "r", xw),
			op("QLinearConcat", "y", names("one u1 r two u0"), microsoft, with("axis", 0))),
		[]float64{3, 5},
	},
	"codes pooled with channels last": {
		file(codes(1, 1, 2, 2),
			op("QLinearGlobalAveragePool", "y", names("x one u0 half u1"), microsoft, with("channels_last", 1))),
		[]float64{5, 7},
	},
	"qgemm to floats": {
		file(codes(1, 2), int8s("w", []int{2, 1}, 3, 4), integers("b", 6, []int{1}, 1),
			op("QGemm", "y", names("x half u1 w two i0 b"), microsoft, withFloat("alpha", 3))),
		[]float64{15},
	},
	"fused residual": {
		file(input(1, 1, 2), floats("w", []int{1, 1, 1}, -3), op("FusedConv", "y", from("x", "w", "", "x"), microsoft,
			withText("activation", "LeakyRelu"), withFloat("activation_params", 0.5))),
		[]float64{-1, -2},
	},
	"quant": {
		file(input(4), scales, floats("bits", nil, 2), op("Quant", "y", names("x two u0 bits"), texts(7, "qonnx"))),
		[]float64{0, 2, 2, 2},
	},
}

func TestComputed(t *testing.T) {
	for name, test := range computed {
		t.Run(name, func(t *testing.T) { wantOutput(t, readPlainly(t, test.file), test.want...) })
	}
}

// refused has files whose output y cannot be computed, by a part of the reason.
var refused = map[string][]byte{
	"lacks its pads":         file(image, op("Pad", "y", x)),
	"has no pads":            file(image, op("Pad", "y", x, with("pads"))),
	"lacks its kernel_shape": file(image, op("MaxPool", "y", x)),
	"lacks its blocksize":    file(image, op("DepthToSpace", "y", x)),
	"lacks its axis":         file(image, op("Concat", "y", from("x", "x"))),
	`"stride", which is not`: file(image, op("MaxPool", "y", x, pool2, with("stride", 2, 2))),
	"it must hold integers":  file(image, op("MaxPool", "y", x, pool2, withFloat("strides", 2))),
	"no type of ONNX's":      file(image, op("Cast", "y", x, withText("to", "REAL"))),
	"in training mode": file(image, op("BatchNormalization", "y",
		slices.Repeat(x, 5), with("training_mode", 1))),
	"none may be 0":       file(image, int64s("w", 0), op("Slice", "y", names("x w w w w"))),
	"cannot split 4":      file(image, int64s("w", 1, 1), op("Split", "y", xw, texts(2, "z"), with("axis", 1))),
	"outside its axis":    file(image, int64s("w", 1), op("Gather", "y", xw)),
	"known only when":     file(typedInput("x", 7, 1), op("Reshape", "y", from("x", "x"))),
	`Conv "y" is refused`: file(image, zeroWeights(1, 3, 1, 1), op("Conv", "y", xw)),
	`Mystery of "m"`: file(image, op("Mystery", "m", x), op("Relu", "r", from("m")),
		op("Add", "y", names("x r"))),
	`"y", which is not`:        file(image, op("Relu", "p", x, texts(2, "y"))),
	"read only as codes":       file(typedInput("x", 4, 2), op("Add", "y", from("x", "x"))),
	"type uint64":              file(typedInput("x", 13, 2), op("Abs", "y", x)),
	`Relu of "y" is not known`: file(image, op("Relu", "y", x, own)),
	"defines the output":       file(image),
	"unusable shape":           file(image, int64s("w", 1<<40, 1<<40), op("ConstantOfShape", "y", from("w"))),
	"steps to work out": file(image, zeroWeights(1<<30), op("Cast", "c", from("w"), with("to", 7)),
		op("ReduceSum", "s", from("c")), op("Reshape", "y", names("x s"))),
	`If "y" depends on`: file(typedInput("x", 9), op("If", "y", x, branch("else_branch", op("Not", "r", x)))),
	"calls itself": slices.Concat(file(image, op("F", "y", x, own)),
		define("F", [][]byte{op("F", "r", from("p"), own)})),
}

func TestWhatIsNotTranslatedSaysWhy(t *testing.T) {
	for want, content := range refused {
		y := readPlainly(t, content).Outputs[0]
		wantError(t, y.Err, want)
		if y.Node != nil {
			wantError(t, y.Node.Layer.Err, want)
		}
	}
}

func TestAnIndexOutsideItsAxisNamesNoOtherCell(t *testing.T) {
	indices := initializer("w", 7, []int{1, 2}, packed(7, 0, 3))
	for _, node := range [][]byte{
		op("GatherND", "y", xw), op("GatherElements", "y", xw, with("axis", 1)), op("ScatterND", "y", names("x w u")),
	} {
		_, err := run(readPlainly(t, file(input(2, 3), indices, floats("u", []int{1}, 9), node)), limit.Limits{})
		wantError(t, err, `"y"`)
	}
}

func TestADeclaredShapeCountsWhileItHolds(t *testing.T) {
	content := file(image, op("Mystery", "m", x), declared("m", 1, 0, 7), op("Relu", "y", from("m")))
	for want, given := range map[string]ops.Shape{"1x7": nil, "3x7": {3, 4, 8, 8}, "scalar": {1, 4, 9, 9}} {
		y := read(t, content, "", model.Options{InputShapes: map[string]ops.Shape{"": given}}).Outputs[0]
		if y.Shape.String() != want || (y.Err != nil) != (want == "scalar") {
			t.Errorf("for the input %v, y is %v, %v", given, y.Shape, y.Err)
		}
	}
	if l := readPlainly(t, file(image, op("Atan", "y", x))).Layers[0]; !l.Pointwise || l.Outputs[0].Shape.Len() != 256 {
		t.Errorf("Atan gives %+v", l)
	}
}

func TestALayerIsOneNodeAndViews(t *testing.T) {
	for want, content := range map[string][]byte{
		"matmul":     computed["gemm"].file,
		"elemwise":   computed["codes added"].file,
		"quantize":   computed["ties go to even"].file,
		"softmax":    computed["old softmax flattens"].file,
		"normalize":  computed["scales for groups"].file,
		"conv":       weighted["quantized"],
		"transpose":  computed["blocks by depth"].file,
		"dequantize": file(codes(2), op("DequantizeLinear", "y", names("x two u1"))),
	} {
		y := readPlainly(t, content).Outputs[0]
		var got []string
		for _, n := range y.Node.Layer.Nodes {
			if !n.IsView() {
				got = append(got, n.Op.Name())
			}
		}
		if !slices.Equal(got, []string{want}) || y.Quantization.Scale != nil {
			t.Errorf("got %v with the scale %v, want %s", got, y.Quantization.Scale, want)
		}
	}
	clip := file(image, floats("a", nil, 0), floats("b", nil, 6), op("Clip", "y", names("x a b")))
	if op := readPlainly(t, clip).Outputs[0].Node.Op.(*ops.Elemwise); op.Mode != ops.ReLU6 {
		t.Errorf("a Clip to 0..6 is %v", op.Mode)
	}
}

func TestHalfPrecisionIsNoted(t *testing.T) {
	g := readPlainly(t, file(typedInput("x", 10, 2), op("Relu", "r", x), op("Identity", "i", from("r")),
		op("Cast", "f", from("i"), with("to", 1)), op("Abs", "a", from("f")), op("CastLike", "y", names("a x"))))
	var got []string
	for _, v := range append(g.Inputs, g.Activations()...) {
		got = append(got, v.Stored)
	}
	if want := []string{"float16", "float16", "float16", "", "", "float16"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Each function calls the one before it twice, so that the last stands for 2⁴⁰ nodes.
func TestFunctionsExpandOnlySoFar(t *testing.T) {
	content := slices.Concat(file(input(1), op("F40", "y", x, own)), define("F0", [][]byte{op("Neg", "r", from("p"))}))
	for i := range 40 {
		inner := fmt.Sprint("F", i)
		content = append(content, define(fmt.Sprint("F", i+1),
			[][]byte{op(inner, "t", from("p"), own), op(inner, "r", from("t"), own)})...)
	}
	_, err := run(readPlainly(t, content), limit.Limits{})
	wantError(t, err, "expand to more than")
}

// A fuzzer seldom spells an operator's name, so this gives each one operands and attributes at random.
func TestNoRulePanics(t *testing.T) {
	operands := slices.Concat(scales, image, typedInput("c", 2, 1, 2, 2, 2), typedInput("m", 1, 2, 2), perChannel,
		floats("k", []int{2, 2}, 1, 2, 3, 4), floats("e", []int{0}), int64s("none"), int64s("n", 2), int64s("neg", -1),
		int64s("shape", 1, 0, 2, -1), int64s("huge", 1<<62, -1<<63), floats("wide", []int{4}, 1, 1, 2, 0.5),
		int8s("q", []int{2, 2, 1, 1}, 1, 2, 3, 4), floats("hollow", []int{2, 0, 2}))
	pool := names("x c m w k e none n neg shape huge wide q hollow one half u1 i1 one u1 ")
	attributes := names("axis axes perm kernel_shape strides pads group blocksize block_size to num_groups size " +
		"split output_shape channels_last keepdims p spatial allowzero noop_with_empty_axes transA")
	numbers := []int{0, 1, 1, 2, 2, 3, -1, -5, 7, 1 << 62, -1 << 63}
	random, rounds := rand.New(rand.NewPCG(1, 2)), 20
	for domain, rules := range []map[string]rule{standardRules, microsoftRules, qonnxRules} {
		for _, name := range slices.Sorted(maps.Keys(rules)) {
			for range rounds {
				more := [][]byte{texts(7, []string{"", "com.microsoft", "qonnx"}[domain])}
				var inputs []string
				for range 1 + random.IntN(1+random.IntN(10)) {
					inputs = append(inputs, pool[random.IntN(len(pool))])
				}
				for range random.IntN(6) {
					list := []int{numbers[random.IntN(len(numbers))], numbers[random.IntN(len(numbers))]}
					more = append(more, with(attributes[random.IntN(len(attributes))], list[random.IntN(2):]...))
				}
				more = append(more, texts(2, names("y1 y2")[random.IntN(3):]...))
				exercise(t, fileOfSet(1+random.IntN(24), operands, op(name, "y", inputs, more...)), "")
			}
		}
	}
}
