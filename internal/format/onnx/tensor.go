package onnx

import (
	"encoding/binary"
	"fmt"
	"math"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/format/tensorio"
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
	float func(bits uint64) float64 // nil for integers
}

var encodings = map[element]encoding{
	float32Element: {ops.Float32, 4, tensorFloats, protowire.Fixed32Type, float32From},
	float64Element: {ops.Float64, 8, tensorDoubles, protowire.Fixed64Type, math.Float64frombits},
	float16Element: {ops.Float32, 2, tensorInt32s, protowire.VarintType, float16From},
	bfloatElement:  {ops.Float32, 2, tensorInt32s, protowire.VarintType, bfloatFrom},
	uint8Element:   {ops.Uint8, 1, tensorInt32s, protowire.VarintType, nil},
	int8Element:    {ops.Int8, 1, tensorInt32s, protowire.VarintType, nil},
	int16Element:   {ops.Int16, 2, tensorInt32s, protowire.VarintType, nil},
	int32Element:   {ops.Int32, 4, tensorInt32s, protowire.VarintType, nil},
	int64Element:   {ops.Int64, 8, tensorInt64s, protowire.VarintType, nil},
	boolElement:    {ops.Bool, 1, tensorInt32s, protowire.VarintType, nil},
}

func float16From(bits uint64) float64 { return tensorio.Float16(uint16(bits)) }
func bfloatFrom(bits uint64) float64  { return float32From(bits << 16) }

func (e element) check(name string) error {
	if _, ok := encodings[e]; !ok {
		return fmt.Errorf("%q has ONNX element type %d, for which there is no dtype", name, e)
	}
	return nil
}

func (e encoding) set(t ops.AnyTensor, offset int, bits uint64) {
	if e.float != nil {
		t.SetFloat(offset, e.float(bits))
	} else {
		t.SetInt(offset, int64(bits))
	}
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
		e, err := t.locate(dir)
		if err != nil {
			return nil, err
		}
		return e.read()
	}, limits)
}

// decodeFrom allocates the tensor only once it has seen that the data fills it.
func (t stored) decodeFrom(external func() ([]byte, error), limits limit.Limits) (ops.AnyTensor, error) {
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
	count := 0
	t.each(&p, enc, raw, func(uint64) { count++ })
	if count != t.shape.Len() {
		p.fail("it holds %d values, but shape %v needs %d", count, t.shape, t.shape.Len())
	}
	if p.err != nil {
		return nil, fmt.Errorf("tensor %q: %w", t.name, p.err)
	}
	tensor, err := ops.New(ops.Spec{DType: enc.dtype, Shape: t.shape})
	if err != nil {
		return nil, fmt.Errorf("%q: %w", t.name, err)
	}
	offset := 0
	t.each(&p, enc, raw, func(bits uint64) {
		enc.set(tensor, offset, bits)
		offset++
	})
	return tensor, nil
}

// each visits the bits of every element, in raw or else in the typed field.
func (t stored) each(p *parser, enc encoding, raw []byte, visit func(bits uint64)) {
	if len(raw)%enc.size != 0 {
		p.fail("its %d bytes are no multiple of an element's %d", len(raw), enc.size)
		return
	}
	if len(raw) > 0 {
		var word [8]byte
		for ; len(raw) > 0; raw = raw[enc.size:] {
			copy(word[:], raw[:enc.size])
			visit(binary.LittleEndian.Uint64(word[:]))
		}
		return
	}
	for e := range p.entries(t.message) {
		if e.number == enc.list {
			for bits := range p.numbers(e, enc.kind) {
				visit(bits)
			}
		}
	}
}
