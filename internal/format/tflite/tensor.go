package tflite

import (
	"fmt"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
)

const maxRank = 8

// dtypes has the types that we read. float16 widens to float32.
var dtypes = map[int]ops.DType{
	typeFloat32: ops.Float32, typeFloat16: ops.Float32, typeFloat64: ops.Float64, typeBool: ops.Bool,
	typeInt8: ops.Int8, typeUint8: ops.Uint8, typeInt16: ops.Int16, typeInt32: ops.Int32, typeInt64: ops.Int64,
}

// tensor is an activation or a constant. Its byte slices point into the file.
type tensor struct {
	model.Value
	kind   int       // the TensorType
	stored ops.Shape // the file's shape, or nil if that is only a placeholder
	why    string    // why Shape is nil

	live    bool // it depends on an input
	pending bool // an operator has yet to write it

	data, scales, zeroPoints []byte
	quantizedAxis            int
	// source is the constant of which this one is the dequantized form.
	source *tensor
}

func readTensor(t table, buffers [][]byte) (*tensor, error) {
	q := t.table(tensorQuantization)
	x := &tensor{
		kind:   t.int8(tensorType),
		scales: q.bytes(quantizationScale, 4), zeroPoints: q.bytes(quantizationZeroPoint, 8),
		quantizedAxis: q.int32(quantizationDimension),
	}
	x.Name, x.Layout = t.string(tensorName), ops.NHWC
	// Buffer 0 is always empty, and may be left out.
	if i := t.int32(tensorBuffer); i < 0 || i >= max(len(buffers), 1) {
		return nil, fmt.Errorf("tensor %q uses buffer %d, but there are %d", x.Name, i, len(buffers))
	} else if _, sparse := t.field(tensorSparsity); i > 0 && !sparse {
		x.data = buffers[i]
	}
	dtype, known := dtypes[x.kind]
	x.DType = dtype
	if known {
		x.stored = fixedShape(t.ints(tensorShape), t.ints(tensorSignature))
	} else {
		x.why = fmt.Sprintf("tensors of TFLite's type %d are not supported", x.kind)
	}
	x.Shape = x.stored
	if len(x.scales) == 4 {
		x.Quantization = x.quantization()
	}
	return x, nil
}

// fixedShape returns shape unless it holds a placeholder. The signature has −1
// for each dynamic axis: a dynamic batch is 1, and 1 elsewhere is no real size.
func fixedShape(shape, signature []int) ops.Shape {
	if len(shape) > maxRank {
		return nil
	}
	for axis, n := range shape {
		dynamic := n < 0 || axis < len(signature) && signature[axis] < 0
		if dynamic && axis == 0 {
			shape[0] = max(n, 1)
		} else if n < 1 || dynamic && n == 1 {
			return nil
		}
	}
	return shape
}

func (t *tensor) quantization() (q ops.Quantization) {
	if t.DType.IsFloat() || len(t.scales) == 0 {
		return q
	}
	for b := range slices.Chunk(t.scales, 4) {
		q.Scale = append(q.Scale, math.Float32frombits(uint32(signed(b))))
	}
	for b := range slices.Chunk(t.zeroPoints[:min(len(t.zeroPoints), 2*len(t.scales))], 8) {
		q.ZeroPoint = append(q.ZeroPoint, int32(signed(b)))
	}
	if len(q.ZeroPoint) > 0 && slices.Min(q.ZeroPoint) == slices.Max(q.ZeroPoint) {
		q.ZeroPoint = q.ZeroPoint[:1]
	}
	return q
}

func (t *tensor) isCodes() bool { return t.kind == typeInt8 || t.kind == typeUint8 }

func (t *tensor) elementSize() int {
	if t.kind == typeFloat16 {
		return 2
	}
	return t.DType.Size()
}

// hasData reports whether the file holds all the values of a constant.
func (t *tensor) hasData() bool {
	if t.source != nil {
		return t.source.hasData()
	}
	return !t.live && t.Shape != nil && len(t.data)/t.elementSize() == t.Shape.Len()
}

// ints returns a constant of at most the given number of integers.
func (t *tensor) ints(most int) ([]int, bool) {
	if t == nil || t.kind != typeInt32 && t.kind != typeInt64 || !t.hasData() || t.Shape.Len() > most {
		return nil, false
	}
	values, size := make([]int, t.Shape.Len()), t.elementSize()
	for i := range values {
		v := signed(t.data[i*size : (i+1)*size])
		if v != int64(int32(v)) {
			return nil, false
		}
		values[i] = int(v)
	}
	return values, true
}

// decode copies out a constant that hasData. An absent one gives nil.
func (t *tensor) decode(limits limit.Limits) (ops.AnyTensor, error) {
	if t == nil {
		return nil, nil
	}
	if t.source != nil {
		return t.source.decodeReal(limits)
	}
	if err := limits.CheckShape(t.Shape); err != nil {
		return nil, fmt.Errorf("tensor %q: %w", t.Name, err)
	}
	out, err := ops.New(ops.Spec{DType: t.DType, Shape: t.Shape, Quantization: t.quantization()})
	if err != nil {
		return nil, err
	}
	rawmem.Unpack(out, t.data, t.elementSize(), rawmem.Float16)
	return out, nil
}

// decodeReal is decode, with codes turned into scale·(code − zero point).
func (t *tensor) decodeReal(limits limit.Limits) (ops.AnyTensor, error) {
	codes, err := t.decode(limits)
	if err != nil || codes == nil || t.DType.IsFloat() {
		return codes, err
	}
	q := codes.Spec().Quantization
	channels, stride := len(q.Scale), 1
	if channels == 0 || len(q.ZeroPoint) > 1 && len(q.ZeroPoint) != channels {
		return nil, fmt.Errorf("tensor %q has %d scales and %d zero points; it needs one of each, or one per channel",
			t.Name, channels, len(q.ZeroPoint))
	}
	// Some converters give a bias the quantized dimension of its kernel.
	if channels > 1 {
		axis := min(t.quantizedAxis, len(t.Shape)-1)
		if axis < 0 || t.Shape[axis] != channels {
			return nil, fmt.Errorf("tensor %q has %d scales, which do not fit axis %d of %v",
				t.Name, channels, t.quantizedAxis, t.Shape)
		}
		stride = t.Shape.Strides()[axis]
	}
	out := &ops.Tensor[float32]{Shape: t.Shape, Data: make([]float32, t.Shape.Len())}
	for i := range out.Data {
		c := i / stride % channels
		out.Data[i] = q.ScaleOf(c) * float32(codes.Int(i)-int64(q.ZeroPointOf(c)))
	}
	return out, nil
}
