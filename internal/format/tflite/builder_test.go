package tflite

import (
	"encoding/binary"
	"slices"
)

// record is a table by slot. A value is a scalar of fixed size, a slice of
// those, a record or a slice of records.
type record map[int]any

// builder writes a flatbuffer front to back, each object after its parent.
type builder struct{ bytes []byte }

func raw(v any) []byte {
	b, err := binary.Append(nil, binary.LittleEndian, v)
	if err != nil {
		panic(err)
	}
	return b
}

func (b *builder) put(v any) (at int) {
	at = len(b.bytes)
	b.bytes = append(b.bytes, raw(v)...)
	return at
}

// link writes an object and stores its offset at a position.
func (b *builder) link(from int, object any) {
	at := len(b.bytes)
	switch v := object.(type) {
	case record:
		at = b.record(v)
	case []record:
		b.put(uint32(len(v)))
		b.put(make([]uint32, len(v)))
		for i, r := range v {
			b.link(at+4+4*i, r)
		}
	case []byte:
		b.put(uint32(len(v)))
		b.put(v)
	case []int64:
		b.put(uint32(len(v)))
		b.put(v)
	default:
		b.put(uint32(binary.Size(v) / 4))
		b.put(v)
	}
	binary.LittleEndian.PutUint32(b.bytes[from:], uint32(at-from))
}

func (b *builder) record(r record) int {
	const slots = 8
	vtable := b.put([2 + slots]uint16{4 + 2*slots})
	at := b.put(int32(len(b.bytes) - vtable))
	var links [slots]int
	for slot := range slots {
		start := len(b.bytes)
		switch v := r[slot].(type) {
		case nil:
			continue
		case int8, int32, int64, float32, bool:
			b.put(v)
		default:
			links[slot] = b.put(uint32(0))
		}
		binary.LittleEndian.PutUint16(b.bytes[vtable+4+2*slot:], uint16(start-at))
	}
	for slot, from := range links {
		if from != 0 {
			b.link(from, r[slot])
		}
	}
	return at
}

// net builds a model whose input is tensor 0. It spells out the schema's
// numbers, so that it checks the reader's constants.
type net struct{ tensors, buffers, codes, operators []record }

func newNet(kind int8, shape ...int32) *net {
	n := &net{buffers: []record{{}}}
	n.tensor("x", kind, shape...)
	return n
}

func (n *net) tensor(name string, kind int8, shape ...int32) int32 {
	n.tensors = append(n.tensors, record{0: shape, 1: kind, 3: []byte(name)})
	return int32(len(n.tensors) - 1)
}

func (n *net) constant(kind int8, data any, shape ...int32) int32 {
	i := n.tensor("", kind, shape...)
	n.tensors[i][2] = int32(len(n.buffers))
	n.buffers = append(n.buffers, record{0: raw(data)})
	return i
}

func (n *net) ints(values ...int32) int32 { return n.constant(2, values, int32(len(values))) }

func (n *net) floats(values ...float32) int32 { return n.constant(0, values, int32(len(values))) }

func (n *net) quantize(i int32, zeroPoint int64, scales ...float32) int32 {
	n.tensors[i][4] = record{2: scales, 3: slices.Repeat([]int64{zeroPoint}, len(scales))}
	return i
}

// op adds an operator and returns its output, whose shape is not stored.
func (n *net) op(name string, optionsType int8, options record, inputs ...int32) int32 {
	code := slices.Index(builtins, name)
	n.codes = append(n.codes, record{0: int8(min(code, 127))})
	if code >= 127 {
		n.codes[len(n.codes)-1][3] = int32(code)
	}
	out := n.tensor(name, n.tensors[0][1].(int8))
	n.operators = append(n.operators, record{0: int32(len(n.codes) - 1), 1: inputs, 2: []int32{out}, 3: optionsType,
		4: options})
	return out
}

// typed sets the type of a tensor.
func (n *net) typed(kind int8, i int32) int32 {
	n.tensors[i][1] = kind
	return i
}

// more gives the last operator further outputs, and returns all of them.
func (n *net) more(count int) []int32 {
	last := n.operators[len(n.operators)-1]
	for range count {
		last[2] = append(last[2].([]int32), n.tensor("", n.tensors[0][1].(int8)))
	}
	return last[2].([]int32)
}

// file has the outputs of the last operator as the graph's.
func (n *net) file() []byte {
	b, main := builder{[]byte("....TFL3")}, record{0: n.tensors, 1: []int32{0}, 3: n.operators}
	if len(n.operators) > 0 {
		main[2] = n.more(0)
	}
	b.link(0, record{1: n.codes, 2: []record{main}, 4: n.buffers})
	return b.bytes
}
