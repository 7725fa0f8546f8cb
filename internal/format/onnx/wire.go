package onnx

import (
	"fmt"
	"iter"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// entry is one field of a protocol buffer message.
type entry struct {
	number protowire.Number
	kind   protowire.Type
	bits   uint64 // of a number
	bytes  []byte // of a string, a message or a packed list
}

// parser keeps the first fault in the messages that it walks, and yields nothing after it.
type parser struct {
	err      error
	tooLarge bool // The fault is a limit of ours, and no damage.
	nodes    int
	depth    int // of subgraphs
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
}

func (p *parser) exceed(format string, args ...any) {
	p.tooLarge = p.tooLarge || p.err == nil
	p.fail(format, args...)
}

// consume reads one value off the front of b, and returns what is left.
func (p *parser) consume(e *entry, b []byte) []byte {
	var n int
	switch e.kind {
	case protowire.VarintType:
		e.bits, n = protowire.ConsumeVarint(b)
	case protowire.Fixed32Type:
		var bits uint32
		bits, n = protowire.ConsumeFixed32(b)
		e.bits = uint64(bits)
	case protowire.Fixed64Type:
		e.bits, n = protowire.ConsumeFixed64(b)
	case protowire.BytesType:
		e.bytes, n = protowire.ConsumeBytes(b)
	default:
		p.fail("field %d has wire type %d, which ONNX never uses", e.number, e.kind)
	}
	if n < 0 {
		p.fail("field %d is cut short or damaged", e.number)
		return nil
	}
	return b[n:]
}

func (p *parser) entries(message []byte) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		for rest := message; len(rest) > 0 && p.err == nil; {
			number, kind, n := protowire.ConsumeTag(rest)
			if n < 0 {
				p.fail("a field's tag is cut short or damaged")
				return
			}
			e := entry{number: number, kind: kind}
			rest = p.consume(&e, rest[n:])
			if p.err != nil || !yield(e) {
				return
			}
		}
	}
}

// numbers yields the bits of a repeated field's numbers, packed or not.
func (p *parser) numbers(e entry, kind protowire.Type) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		if e.kind == kind {
			yield(e.bits)
			return
		}
		if e.kind != protowire.BytesType {
			p.fail("field %d has wire type %d; it needs %d", e.number, e.kind, kind)
		}
		for rest := e.bytes; len(rest) > 0 && p.err == nil; {
			item := entry{number: e.number, kind: kind}
			rest = p.consume(&item, rest)
			if p.err != nil || !yield(item.bits) {
				return
			}
		}
	}
}

func (p *parser) appendInts(list []int, e entry) []int {
	for bits := range p.numbers(e, protowire.VarintType) {
		list = append(list, int(int64(bits)))
	}
	return list
}

// last returns the last entry of that number, or a zero entry.
func (p *parser) last(message []byte, number protowire.Number) (found entry) {
	for e := range p.entries(message) {
		if e.number == number {
			found = e
		}
	}
	return found
}

func float32From(bits uint64) float64 { return float64(math.Float32frombits(uint32(bits))) }
