package tflite

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

const maxRank = 8

// dtypes has the types that we read. float16 widens to float32.
var dtypes = map[int]ops.DType{
	typeFloat32: ops.Float32, typeFloat16: ops.Float32, typeFloat64: ops.Float64, typeBool: ops.Bool,
	typeInt8: ops.Int8, typeUint8: ops.Uint8, typeInt16: ops.Int16, typeInt32: ops.Int32, typeInt64: ops.Int64,
}

// tensor is what the file says of an activation or a constant, and the value that it became.
type tensor struct {
	name string
	ops.Spec
	typeErr       error // unless it is nil, the Spec has no DType
	half, sparse  bool
	quantizedAxis int
	buffer

	sized   bool // Shape holds no placeholder
	dynamic bool // an axis may change when the model runs
	empty   bool // it is a constant of no elements

	value   *graph.Value
	live    bool // it depends on an input
	written bool // it is an operator's output
	cost    int  // of a constant: about how many elements are computed to know it
}

// buffer is stored data, which points into the file, or why the file does not hold it.
type buffer struct {
	data []byte
	cut  error
}

func (t *tensor) String() string { return "tensor " + words.Quote(t.name) }

func readTensor(entry table, buffers []buffer) (*tensor, error) {
	t := &tensor{name: entry.string(tensorName)}
	// Buffer 0 is always empty, and may be left out.
	if i := entry.int32(tensorBuffer); i < 0 || i >= max(len(buffers), 1) {
		return t, fmt.Errorf("it uses buffer %d, but there are %d", i, len(buffers))
	} else if i > 0 {
		t.buffer = buffers[i]
	}
	kind := entry.int8(tensorType)
	dtype, known := dtypes[kind]
	if !known {
		t.typeErr = fmt.Errorf("%v has TFLite's type %d, which is not supported", t, kind)
	}
	t.DType, t.half = dtype, kind == typeFloat16
	_, t.sparse = entry.field(tensorSparsity)
	t.setShape(entry.ints(tensorShape), entry.ints(tensorSignature))
	t.setQuantization(entry.table(tensorQuantization))
	return t, entry.file.err
}

// setShape looks for placeholders. The signature has −1 for each dynamic
// axis: a dynamic batch is 1, and 1 elsewhere is no real size.
func (t *tensor) setShape(shape, signature []int) {
	t.Shape, t.sized = shape, len(shape) <= maxRank
	for axis, length := range shape {
		dynamic := length < 0 || axis < len(signature) && signature[axis] < 0
		t.dynamic = t.dynamic || dynamic
		if dynamic && axis == 0 {
			shape[0] = max(length, 1)
		} else if length < 1 || dynamic && length == 1 {
			t.sized = false
		}
	}
}

// setQuantization leaves out that of an int32 bias, which follows from its layer's, and the
// scale of 0 that old converters write for none.
func (t *tensor) setQuantization(entry table) {
	scales, zeroPoints := entry.bytes(quantizationScale, 4), entry.bytes(quantizationZeroPoint, 8)
	t.quantizedAxis = entry.int32(quantizationDimension)
	none := len(scales) == 0 || len(scales) == 4 && signed(scales) == 0
	if none || !rawmem.Is8Bit(t.DType) && t.DType != ops.Int16 || !entry.file.spend(int64(len(scales)+len(zeroPoints)/2)) {
		return
	}
	q := &t.Quantization
	for b := range slices.Chunk(scales, 4) {
		q.Scale = append(q.Scale, math.Float32frombits(uint32(signed(b))))
	}
	for b := range slices.Chunk(zeroPoints, 8) {
		q.ZeroPoint = append(q.ZeroPoint, int32(signed(b)))
	}
	if len(q.ZeroPoint) > 0 && slices.Min(q.ZeroPoint) == slices.Max(q.ZeroPoint) {
		q.ZeroPoint = q.ZeroPoint[:1]
	}
}

func hasScale(spec ops.Spec) bool { return len(spec.Quantization.Scale) > 0 }

func sameQuantization(p, q ops.Quantization) bool {
	return slices.Equal(p.Scale, q.Scale) && p.ZeroPointOf(0) == q.ZeroPointOf(0)
}

// assign gives the tensor its value.
func (t *tensor) assign(v *graph.Value) {
	t.value, v.Name = v, t.name
	if t.half {
		v.Stored = "float16"
	}
}

// load makes the value of a tensor that is no input, and that no operator writes.
func (t *tensor) load() {
	t.empty, t.cost = slices.Contains(t.Shape, 0), costOf(t.Shape)
	width := t.DType.Size()
	if t.half {
		width = 2
	}
	switch {
	case t.typeErr != nil || !t.sized:
		t.assign(graph.Unknown(cmp.Or(t.typeErr, fmt.Errorf("%v has the shape %v, which is empty or open", t, t.Shape))))
	case t.sparse:
		t.assign(t.unavailable(fmt.Errorf("%v is sparse, which is not supported", t)))
	case len(t.data)/width != t.Shape.Len():
		t.assign(graph.Unknown(fmt.Errorf("%v is not stored in full: it has %d bytes for %v", t, len(t.data), t.Spec)))
	default:
		t.assign(graph.Constant(t.name, t.Spec, func() (ops.AnyTensor, error) {
			out, err := ops.New(t.Spec)
			if err == nil {
				rawmem.Unpack(out, t.data, width, rawmem.Float16)
			}
			return out, err
		}))
	}
}

// unavailable returns a constant that has the stored shape but no data. The layers that read
// it cannot run, but keep their sizes and receptive fields.
func (t *tensor) unavailable(why error) *graph.Value {
	return graph.Constant(t.name, t.Spec, func() (ops.AnyTensor, error) { return nil, why })
}
