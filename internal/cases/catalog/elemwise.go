package catalog

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/broadcast"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

var operandNames = []string{"a", "b", "c", "d", "e", "f"}

func init() {
	register(&Operator{
		Name: "elemwise", Summary: "Combine tensors element by element, with broadcasting",
		Traits:  Elementwise | Expected | Differentiable,
		Tensors: operandNames,
		Causes:  "operand_order broadcast activation rounding quantization pitch",
		Usage:   "--mode add --a 2x3x4 --b 3x1",
		Aims: []string{
			"dtype=float32 mode=where", // the only mode with a condition
			"dtype=float32", "dtype=float32 shape=2x3x5x7x4,2x3x9x8,3x5x67,40x3,1500,9x1100", "shape=3x110x101,500x67,40000",
			"dtype=float32 mode=add,mul operands=2 activation=relu,relu6,relu_n1_to_1",
			"dtype=int8,uint8 output_scale=0.03125,0.047,0.11",
			"dtype=int8,uint8 output_scale=0.03125,0.047,0.11 mode=add,sub,mul,prelu operands=2",
		},
		Layers: elemwiseLayers,
		recipe: func() recipe {
			r := &elemwise{shape: ops.Shape{3, 4}, operands: 2, condition: ops.Bool}
			for i := range r.shapes {
				r.shapes[i], r.quantizations[i] = r.shape, exampleQuantization
			}
			return r
		},
		dependent: "alpha beta output_zero_point rounding a_scale b_scale c_scale d_scale e_scale f_scale " +
			"a_zero_point b_zero_point c_zero_point d_zero_point e_zero_point f_zero_point",
		example: []Setting{{"shape", "2x3x4"}, {"b_shape", "3x1"}},
	})
}

type elemwise struct {
	op               ops.Elemwise
	dtype, condition ops.DType
	operands         int
	shape            ops.Shape // of the output
	shapes           [6]ops.Shape
	quantizations    [6]ops.Quantization // if the operands are codes
	// alphaSet and betaSet keep the values from the defaults of a mode that is set after them.
	alphaSet, betaSet bool
}

var exampleQuantization = exampleCodes()

// coefficients has the modes with an α or a β, and their defaults, which are ONNX's.
var coefficients = map[ops.ElemwiseMode]struct{ alpha, beta float32 }{
	ops.LeakyReLU: {0.01, 0}, ops.ELU: {1, 1}, ops.CELU: {1, 0}, ops.HardSigmoid: {0.2, 0.5},
}

func (r *elemwise) isCodes() bool { return r.op.OutputScale != 0 }

// mayBeCodes reports whether the type and the mode allow an output scale.
func (r *elemwise) mayBeCodes() bool {
	compares := r.op.Mode >= ops.Equal && r.op.Mode <= ops.LessOrEqual
	return slices.Contains(eightBitTypes, r.dtype) && r.op.Mode != ops.Where && !compares
}

func (r *elemwise) count() int {
	least, most := r.op.Mode.Operands()
	return min(max(r.operands, least), most)
}

func (r *elemwise) params() []param.Param {
	aliases := map[string]ops.ElemwiseMode{
		"sum": ops.Add, "subtract": ops.Sub, "multiply": ops.Mul, "divide": ops.Div, "power": ops.Pow,
		"minimum": ops.Min, "maximum": ops.Max, "clamp": ops.Clip, "select": ops.Where,
		"fuse_mul_add3": ops.FMA3, "fuse_mul_add4": ops.FMA4, "hardswish": ops.HSwish, "hard_swish": ops.HSwish,
		"swish": ops.SiLU, "logistic": ops.Sigmoid, "hardsigmoid": ops.HardSigmoid, "fmod": ops.Rem,
	}
	op, defaults := &r.op, coefficients[r.op.Mode]
	params := []param.Param{
		param.Enum("mode", &op.Mode, param.Through(ops.Round), aliases, "the function").Then(r.followMode),
		param.Float32("alpha", &op.Alpha, []float32{1, 0.5, 0.2, 0.01, 1.6732632, -0.25},
			"the α of leaky_relu, elu, celu and hard_sigmoid").
			Then(func() { r.alphaSet = true }).IdleUnless(defaults.alpha != 0),
		param.Float32("beta", &op.Beta, []float32{1, 0.5, 1.050701, -0.25}, "the β of elu and hard_sigmoid").
			Then(func() { r.betaSet = true }).IdleUnless(defaults.beta != 0),
		param.Enum("activation", &op.Activation, param.Through(ops.ActivationReLUN1To1), nil,
			"function applied to each output").
			Drawn(func(rng *rand.Rand) string {
				return param.Pick(rng, "none", "none", "none", param.Pick(rng, "relu", "relu6", "relu_n1_to_1"))
			}),
	}
	codes := requantizationParams(&op.Requantization, ops.Spec{DType: r.dtype})
	codes[0] = codes[0].IdleUnless(r.mayBeCodes()).
		Drawn(func(rng *rand.Rand) string { return param.Pick(rng, "none", drawStep(rng)) })
	return append(params, codes...)
}

// drawStep mostly gives a scale that spreads the codes over the range in which activations bend.
func drawStep(rng *rand.Rand) string {
	usual := -4 - rng.IntN(4)
	return fmt.Sprint(param.DrawScale(rng, param.Pick(rng, usual, usual, usual, 3-rng.IntN(20))))
}

func (r *elemwise) followMode() {
	if !r.alphaSet {
		r.op.Alpha = coefficients[r.op.Mode].alpha
	}
	if !r.betaSet {
		r.op.Beta = coefficients[r.op.Mode].beta
	}
}

// codeDims are the scale and the zero point of each operand.
func (r *elemwise) codeDims() (dims []param.Param) {
	lo, hi := codeRange(r.dtype)
	for i, name := range operandNames {
		q, used := &r.quantizations[i], r.isCodes() && i < r.count()
		dims = append(dims,
			param.Scales(name+"_scale", &q.Scale, 1, "real value of one step of the codes of "+name).
				Drawn(drawStep).IdleUnless(used),
			param.ZeroPoints(name+"_zero_point", &q.ZeroPoint, 1, lo, hi, "the code of "+name+" that stands for 0").
				IdleUnless(used))
	}
	return dims
}

// followType keeps the zero points within a new type.
func (r *elemwise) followType(before ops.DType) {
	if !r.mayBeCodes() {
		r.op.Requantization = ops.Requantization{}
	}
	if !r.isCodes() {
		return
	}
	r.op.OutputZeroPoint = recentre([]int32{r.op.OutputZeroPoint}, before, r.dtype)[0]
	for i, q := range r.quantizations {
		r.quantizations[i].ZeroPoint = recentre(q.ZeroPoint, before, r.dtype)
	}
}

func (r *elemwise) dims() []param.Param {
	before, typeBefore := r.shape, r.dtype
	least, most := r.op.Mode.Operands()
	dims := []param.Param{
		param.Shape("shape", &r.shape, 0, 6, "lengths of the output").AsLength().Then(func() { r.followShape(before) }),
		param.Int("operands", &r.operands, param.Range{Least: 1, Usual: 3, Rare: 6}, "number of operands, up to 6").
			IdleUnless(least < most),
	}
	for i, name := range operandNames {
		p := param.Shape(name+"_shape", &r.shapes[i], 0, 6, "lengths of "+name)
		p.Follows = true
		p.Step = func(n int) (string, bool) {
			patterns := r.patterns()
			at := slices.IndexFunc(patterns, func(s ops.Shape) bool { return slices.Equal(s, r.shapes[i]) })
			return patterns[((at+n)%len(patterns)+len(patterns))%len(patterns)].String(), true
		}
		dims = append(dims, p.Drawn(r.drawOperand).IdleUnless(i < r.count()))
	}
	dims = append(dims,
		typeParam("dtype", &r.dtype, allTypes, "type of the operands").Then(func() { r.followType(typeBefore) }).
			Drawn(func(rng *rand.Rand) string {
				return param.Pick(rng, ops.Float32, param.Pick(rng, allTypes...)).String()
			}),
		typeParam("condition_dtype", &r.condition, allTypes, "type of a, the condition").IdleUnless(r.op.Mode == ops.Where).
			Drawn(func(rng *rand.Rand) string { return param.Pick(rng, ops.Bool, param.Pick(rng, allTypes...)).String() }),
	)
	return append(dims, r.codeDims()...)
}

// stretched returns the output's shape with length 1 on the axes whose bit is
// set, counted from the last, and without leading 1s.
func (r *elemwise) stretched(axes int) ops.Shape {
	shape := slices.Clone(r.shape)
	for i := range shape {
		if axes>>i&1 == 1 {
			shape[len(shape)-1-i] = 1
		}
	}
	for axes != 0 && len(shape) > 0 && shape[0] == 1 {
		shape = shape[1:]
	}
	return shape
}

// patterns lists every shape that broadcasts to the output's.
func (r *elemwise) patterns() []ops.Shape {
	var patterns []ops.Shape
	for axes := range 1 << len(r.shape) {
		shape := r.stretched(axes)
		if !slices.ContainsFunc(patterns, func(s ops.Shape) bool { return slices.Equal(s, shape) }) {
			patterns = append(patterns, shape)
		}
	}
	return patterns
}

func (r *elemwise) drawOperand(rng *rand.Rand) string {
	shape := r.stretched(param.Pick(rng, 0, 0, rng.Int(), rng.Int(), rng.Int(), -1))
	if rng.IntN(2) == 0 {
		shape = lastOf(shape, len(r.shape), 1)
	}
	return shape.String()
}

// followShape carries each operand's pattern of repeats over to a new output shape.
func (r *elemwise) followShape(before ops.Shape) {
	for i, old := range r.shapes {
		if slices.Equal(old, before) {
			r.shapes[i] = r.shape
			continue
		}
		shape := lastOf(old, min(len(old), len(r.shape)), 1)
		for axis := range shape {
			if shape[axis] != 1 {
				shape[axis] = r.shape[len(r.shape)-len(shape)+axis]
			}
		}
		r.shapes[i] = shape
	}
}

func (r *elemwise) forms() ([]Form, error) {
	forms := make([]Form, r.count())
	for i := range forms {
		role, spec := r.role(operandNames[i]), ops.Spec{DType: r.dtype}
		if role == Mask {
			spec.DType = r.condition
		} else if r.isCodes() {
			spec.Quantization = r.quantizations[i]
		}
		forms[i] = plainForm(operandNames[i], role, spec, r.shapes[i])
	}
	return forms, nil
}

func (r *elemwise) repair() {
	r.operands = r.count()
	if defaults := coefficients[r.op.Mode]; defaults.alpha == 0 {
		r.op.Alpha, r.op.Beta = 0, 0
	} else if defaults.beta == 0 {
		r.op.Beta = 0
	}
	if !r.mayBeCodes() {
		r.op.Requantization = ops.Requantization{}
	}
	if r.blames("rounding") {
		r.op.Rounding = ops.RoundFloat
	}
	if r.blames("mode") {
		r.dtype = ops.Float32
	}
	if r.blames("activation") {
		r.op.Activation = ops.ActivationNone
	}
}

// blames reports whether the first rule that the settings break, shapes aside, is about a field.
func (r *elemwise) blames(field string) bool {
	probe := ops.Spec{DType: r.dtype}
	if r.isCodes() {
		probe.Quantization = exampleQuantization
	}
	_, err := r.op.Output(slices.Repeat([]ops.Spec{probe}, r.operands)...)
	broken, ok := errors.AsType[*ops.ParamError](err)
	return ok && broken.Field == field
}

// shortcuts drop one axis of the output from every operand.
func (r *elemwise) shortcuts() []func() {
	var moves []func()
	for fromLast := range r.shape {
		moves = append(moves, func() {
			for i, shape := range r.shapes {
				if axis := len(shape) - 1 - fromLast; axis >= 0 {
					r.shapes[i] = slices.Delete(slices.Clone(shape), axis, axis+1)
				}
			}
		})
	}
	return moves
}

func (r *elemwise) role(name string) Role {
	switch mode := r.op.Mode; {
	case mode == ops.Where && name == "a":
		return Mask
	case slices.Contains([]ops.ElemwiseMode{ops.Div, ops.Pow, ops.Mod, ops.Rem}, mode) && name == "b":
		return Divisor
	}
	return Data
}

func (r *elemwise) adopt(tensors Tensors) {
	for _, name := range operandNames {
		if t := tensors[name]; t != nil {
			r.dtype = t.Spec().DType
			for i := range r.shapes {
				r.shapes[i] = t.Spec().Shape
			}
		}
	}
}

func (r *elemwise) assemble(tensors Tensors) (ops.Operator, []ops.AnyTensor) {
	var inputs []ops.AnyTensor
	for _, name := range operandNames {
		inputs = append(inputs, tensors[name])
	}
	for len(inputs) > 0 && inputs[len(inputs)-1] == nil {
		inputs = inputs[:len(inputs)-1]
	}
	return new(r.op), inputs
}

func (r *elemwise) read(c ops.Case) Tensors {
	r.op, r.operands, r.shape = *c.Op.(*ops.Elemwise), len(c.Inputs), nil
	tensors := Tensors{}
	for i, t := range c.Inputs {
		tensors[operandNames[i]], r.shapes[i], r.dtype = t, t.Spec().Shape, t.Spec().DType
		r.shape, _ = broadcast.Join(r.shape, t.Spec().Shape)
		if r.isCodes() {
			r.quantizations[i] = t.Spec().Quantization
		}
	}
	for i := len(c.Inputs); i < len(r.shapes); i++ {
		r.shapes[i] = r.shape
	}
	if r.op.Mode == ops.Where {
		r.condition = c.Inputs[0].Spec().DType
	}
	return tensors
}
