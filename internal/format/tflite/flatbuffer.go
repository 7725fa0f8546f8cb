package tflite

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"
)

// flatbuffer reads a FlatBuffers file with every access checked. The first
// failure stays in err, and what could not be read is empty or zero.
type flatbuffer struct {
	content []byte
	// budget is how many more bytes may be copied out. Any number of tables can
	// point at one vector, so the bounds alone do not limit memory or time.
	budget int64
	err    error
}

const (
	maxBudget = 32 << 20
	tableCost = 32
)

var errCut = errors.New("the file is truncated or damaged")

func newFlatbuffer(content []byte) *flatbuffer {
	return &flatbuffer{content: content, budget: min(8*int64(len(content))+1<<16, maxBudget)}
}

// span returns size bytes of the file, without copying them.
func (f *flatbuffer) span(at, size int64) []byte {
	if n := int64(len(f.content)); f.err == nil && (at < 0 || size < 0 || at > n || size > n-at) {
		f.err = fmt.Errorf("%w: it has %d bytes, but refers to %d at offset %d", errCut, n, size, at)
	}
	if f.err != nil {
		return nil
	}
	return f.content[at : at+size : at+size]
}

// takeError returns the failure so far, and lets the reading go on.
func (f *flatbuffer) takeError() (err error) {
	err, f.err = f.err, nil
	return err
}

// spend reports whether the budget allows size more bytes.
func (f *flatbuffer) spend(size int64) bool {
	f.budget -= size
	if f.budget < 0 && f.err == nil {
		f.err = errors.New("the file is damaged: " +
			"it describes more tensors, names and shapes than a model of its size can have")
	}
	return f.err == nil
}

// signed decodes a little-endian integer of 1, 2, 4 or 8 bytes, or else gives 0.
func signed(b []byte) int64 {
	switch len(b) {
	case 1:
		return int64(int8(b[0]))
	case 2:
		return int64(int16(binary.LittleEndian.Uint16(b)))
	case 4:
		return int64(int32(binary.LittleEndian.Uint32(b)))
	case 8:
		return int64(binary.LittleEndian.Uint64(b))
	}
	return 0
}

func (f *flatbuffer) unsigned(at, size int64) int64 {
	return signed(f.span(at, size)) & (1<<(8*size) - 1)
}

// table is a record whose vtable holds a 16-bit offset for each slot, or 0 for
// a field at its default. An absent table has no slots.
type table struct {
	file  *flatbuffer
	at    int64
	slots []byte
}

// follow returns the table that the offset stored at a position points to.
func (f *flatbuffer) follow(at int64) table {
	at += f.unsigned(at, 4)
	vtable := at - signed(f.span(at, 4))
	f.span(at, f.unsigned(vtable+2, 2))
	return table{f, at, f.span(vtable+4, f.unsigned(vtable, 2)-4)}
}

// field returns the position of a slot's value, if it is present.
func (t table) field(slot int) (int64, bool) {
	if 2*slot+2 > len(t.slots) {
		return 0, false
	}
	offset := binary.LittleEndian.Uint16(t.slots[2*slot:])
	return t.at + int64(offset), offset != 0
}

func (t table) scalar(slot int, size, absent int64) int64 {
	if at, ok := t.field(slot); ok {
		return signed(t.file.span(at, size))
	}
	return absent
}

func (t table) int8(slot int) int  { return int(t.scalar(slot, 1, 0)) }
func (t table) int32(slot int) int { return int(t.scalar(slot, 4, 0)) }
func (t table) bool(slot int) bool { return t.int8(slot) != 0 }

func (t table) float32(slot int) float32 { return math.Float32frombits(uint32(t.scalar(slot, 4, 0))) }

// perAxis reads a setting of two or three spatial axes, and returns it outermost first.
// The slots hold the depth if there is one, then the width, then the height.
func (t table) perAxis(slot, axes int, absent int64) []int {
	values := make([]int, axes)
	for i := range values {
		values[i] = int(t.scalar(slot+i, 4, absent))
	}
	values[axes-2], values[axes-1] = values[axes-1], values[axes-2]
	return values
}

func (t table) table(slot int) table {
	if at, ok := t.field(slot); ok {
		return t.file.follow(at)
	}
	return table{file: t.file}
}

// vector returns the position and the bytes of a vector's elements.
func (t table) vector(slot int, elementSize int64) (int64, []byte) {
	at, ok := t.field(slot)
	if !ok {
		return 0, nil
	}
	at += t.file.unsigned(at, 4)
	return at + 4, t.file.span(at+4, t.file.unsigned(at, 4)*elementSize)
}

func (t table) bytes(slot int, elementSize int64) []byte {
	_, b := t.vector(slot, elementSize)
	return b
}

func (t table) string(slot int) string {
	if b := t.bytes(slot, 1); t.file.spend(int64(len(b))) {
		return string(b)
	}
	return ""
}

func (t table) ints(slot int) []int {
	b := t.bytes(slot, 4)
	if !t.file.spend(int64(len(b))) {
		return nil
	}
	values := make([]int, len(b)/4)
	for i := range values {
		values[i] = int(signed(b[4*i : 4*i+4]))
	}
	return values
}

// tables goes through a vector of tables. It ends after one that could not be read.
func (t table) tables(slot int) iter.Seq2[int, table] {
	return func(yield func(int, table) bool) {
		at, b := t.vector(slot, 4)
		for i := range len(b) / 4 {
			if !t.file.spend(tableCost) || !yield(i, t.file.follow(at+4*int64(i))) {
				return
			}
		}
	}
}
