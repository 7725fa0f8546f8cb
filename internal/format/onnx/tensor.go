package onnx

import (
	"encoding/binary"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/ops"
)

// element is a TensorProto.DataType.
type element int

const (
	float32Element, uint8Element, int8Element, int16Element, int32Element    element = 1, 2, 3, 5, 6
	int64Element, boolElement, float16Element, float64Element, bfloatElement element = 7, 9, 10, 11, 16
)

// encoding says how an element type is stored, and what it is read as.
type encoding struct {
	dtype ops.DType
	size  int              // in raw_data
	list  protowire.Number // the typed field, in the absence of raw_data
	kind  protowire.Type
}

var encodings = map[element]encoding{
	float32Element: {ops.Float32, 4, tensorFloats, protowire.Fixed32Type},
	float64Element: {ops.Float64, 8, tensorDoubles, protowire.Fixed64Type},
	float16Element: {ops.Float32, 2, tensorInt32s, protowire.VarintType},
	bfloatElement:  {ops.Float32, 2, tensorInt32s, protowire.VarintType},
	uint8Element:   {ops.Uint8, 1, tensorInt32s, protowire.VarintType},
	int8Element:    {ops.Int8, 1, tensorInt32s, protowire.VarintType},
	int16Element:   {ops.Int16, 2, tensorInt32s, protowire.VarintType},
	int32Element:   {ops.Int32, 4, tensorInt32s, protowire.VarintType},
	int64Element:   {ops.Int64, 8, tensorInt64s, protowire.VarintType},
	boolElement:    {ops.Bool, 1, tensorInt32s, protowire.VarintType},
}

func (e element) check(name string) error {
	if _, ok := encodings[e]; !ok {
		return fmt.Errorf("%q has ONNX element type %d, for which there is no dtype", name, e)
	}
	return nil
}

// stored is a TensorProto whose data has not been decoded.
type stored struct {
	info
	message, raw []byte
	external     bool
}

func (p *parser) stored(message []byte) stored {
	t := stored{info: info{shape: ops.Shape{}}, message: message}
	for e := range p.entries(message) {
		switch e.number {
		case tensorDims:
			t.shape = p.appendInts(t.shape, e)
		case tensorElement:
			t.element = element(e.bits)
		case tensorName:
			t.name = string(e.bytes)
		case tensorRaw:
			t.raw = e.bytes
		case tensorLocation:
			t.external = e.bits == 1
		}
	}
	for _, length := range t.shape {
		if length < 0 {
			p.fail("tensor %q has an axis of length %d", t.name, length)
		}
	}
	return t
}

// decode reads the tensor, and any external data from dir as it is now.
func (t stored) decode(dir string, limits limit.Limits) (ops.AnyTensor, error) {
	return t.decodeFrom(func() ([]byte, error) {
		read, err := t.locate(dir)
		if err != nil {
			return nil, err
		}
		return read()
	}, limits)
}

// decodeFrom allocates the tensor only once it has seen that the data fills it.
func (t stored) decodeFrom(external source, limits limit.Limits) (ops.AnyTensor, error) {
	if err := t.element.check(t.name); err != nil {
		return nil, err
	}
	enc, raw, err := encodings[t.element], t.raw, limits.CheckShape(t.shape)
	if err == nil && t.external {
		raw, err = external()
	}
	if err != nil {
		return nil, fmt.Errorf("tensor %q: %w", t.name, err)
	}
	var p parser
	if len(raw) == 0 {
		raw = p.pack(t.message, enc)
	}
	if len(raw)%enc.size != 0 {
		p.fail("its %d bytes are no multiple of an element's %d", len(raw), enc.size)
	} else if count := len(raw) / enc.size; count != t.shape.Len() {
		p.fail("it holds %d values, but shape %v needs %d", count, t.shape, t.shape.Len())
	}
	if p.err != nil {
		return nil, fmt.Errorf("tensor %q: %w", t.name, p.err)
	}
	tensor, err := ops.New(ops.Spec{DType: enc.dtype, Shape: t.shape})
	if err != nil {
		return nil, fmt.Errorf("%q: %w", t.name, err)
	}
	half := rawmem.Float16
	if t.element == bfloatElement {
		half = func(bits uint16) float64 { return float32From(uint64(bits) << 16) }
	}
	rawmem.Unpack(tensor, raw, enc.size, half)
	return tensor, nil
}

// pack returns the elements of a tensor's typed field as raw_data would hold them.
func (p *parser) pack(message []byte, enc encoding) []byte {
	raw := make([]byte, 0, len(message))
	for e := range p.entries(message) {
		if e.number == enc.list {
			for bits := range p.numbers(e, enc.kind) {
				raw = binary.LittleEndian.AppendUint64(raw, bits)[:len(raw)+enc.size] // its low bytes
			}
		}
	}
	return raw
}
