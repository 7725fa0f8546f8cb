package onnx

import (
	"encoding/binary"
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/ops"
)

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

func (t stored) spec() ops.Spec { return ops.Spec{DType: t.element.dtype(), Shape: t.shape} }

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
	if enc.bits == 4 && len(raw) == (t.shape.Len()+1)/2 {
		raw = nibbles(raw, enc.dtype == ops.Int8)[:t.shape.Len()]
	} else if enc.bits == 4 {
		p.fail("it holds %d bytes, but shape %v needs %d", len(raw), t.shape, t.bytes())
	}
	if len(raw)%enc.size() != 0 {
		p.fail("its %d bytes are no multiple of an element's %d", len(raw), enc.size())
	} else if count := len(raw) / enc.size(); count != t.shape.Len() {
		p.fail("it holds %d values, but shape %v needs %d", count, t.shape, t.shape.Len())
	}
	if p.err != nil {
		return nil, fmt.Errorf("tensor %q: %w", t.name, p.err)
	}
	tensor, err := ops.New(t.spec())
	if err != nil {
		return nil, fmt.Errorf("%q: %w", t.name, err)
	}
	half := rawmem.Float16
	if t.element == bfloatElement {
		half = rawmem.BFloat16
	}
	rawmem.Unpack(tensor, raw, enc.size(), half)
	return tensor, nil
}

// pack returns the elements of a tensor's typed field as raw_data would hold them.
func (p *parser) pack(message []byte, enc encoding) (raw []byte) {
	for e := range p.entries(message) {
		switch {
		case e.number != enc.list:
		case raw == nil && e.kind == protowire.BytesType && enc.kind != protowire.VarintType:
			raw = slices.Clip(e.bytes) // Packed floats are in that form already.
		default:
			raw = slices.Grow(raw, len(e.bytes))
			for bits := range p.numbers(e, enc.kind) {
				raw = binary.LittleEndian.AppendUint64(raw, bits)[:len(raw)+enc.size()] // its low bytes
			}
		}
	}
	return raw
}

// nibbles gives each half of a byte, the lower first, a byte of its own.
func nibbles(packed []byte, signed bool) []byte {
	raw := make([]byte, 0, 2*len(packed))
	for _, b := range packed {
		if signed {
			raw = append(raw, byte(int8(b<<4)>>4), byte(int8(b)>>4))
		} else {
			raw = append(raw, b&15, b>>4)
		}
	}
	return raw
}
