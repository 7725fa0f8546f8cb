package dump

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

// A .safetensors file is the length of its header, the header, and the elements of all tensors, without gaps:
//
//	N as 8 bytes | N bytes of {"NAME": {"dtype": "F32", "shape": [2, 3], "data_offsets": [0, 24]}, …} | data
const (
	lengthBytes     = 8
	mostHeaderBytes = 100_000_000 // the format's own limit
	metadataKey     = "__metadata__"
)

var safetensorsElements = map[string]Element{
	"F16": Float16, "BF16": BFloat16, "F32": ElementOf(ops.Float32), "F64": ElementOf(ops.Float64),
	"I8": ElementOf(ops.Int8), "I16": ElementOf(ops.Int16), "I32": ElementOf(ops.Int32), "I64": ElementOf(ops.Int64),
	"U8": ElementOf(ops.Uint8), "U16": {DType: ops.Int32, Width: 2}, "U32": {DType: ops.Int64, Width: 4},
	"U64": ElementOf(ops.Int64), "BOOL": ElementOf(ops.Bool),
}

// member is an entry of the header.
type member struct {
	DType   string    `json:"dtype"`
	Shape   ops.Shape `json:"shape"`
	Offsets []int64   `json:"data_offsets"`

	name string
}

func listSafetensors(source *io.SectionReader, limits limit.Limits) (tensors []*Tensor, err error) {
	header, err := readSafetensorsHeader(source)
	if err != nil {
		return nil, err
	}
	members, err := parseMembers(header)
	if err != nil {
		return nil, fmt.Errorf("has a damaged header: %w", err)
	}
	if len(members) == 0 {
		return nil, errors.New("holds no tensor")
	}
	slices.SortStableFunc(members, func(a, b member) int { return slices.Compare(a.Offsets, b.Offsets) })
	start := int64(lengthBytes + len(header))
	data, end := io.NewSectionReader(source, start, source.Size()-start), int64(0)
	for _, m := range members {
		t, err := m.tensor(data, end, limits)
		if err != nil {
			return nil, fmt.Errorf("is damaged in its tensor %s: %w; save or copy it again", words.Quote(m.name), err)
		}
		tensors, end = append(tensors, t), m.Offsets[1]
	}
	if end < data.Size() {
		return nil, fmt.Errorf("is damaged: it goes on for %s after its last tensor", words.Plural(data.Size()-end, "byte"))
	}
	return tensors, nil
}

func readSafetensorsHeader(source *io.SectionReader) ([]byte, error) {
	var length uint64
	if binary.Read(source, binary.LittleEndian, &length) != nil {
		return nil, errors.New("is cut short before its .safetensors header")
	}
	if rest := source.Size() - lengthBytes; length > uint64(min(rest, mostHeaderBytes)) {
		return nil, fmt.Errorf("is cut short, or no .safetensors file: it claims a header of %d bytes, and %d follow",
			length, rest)
	}
	header := make([]byte, length)
	_, err := io.ReadFull(source, header)
	return header, err
}

// parseMembers goes key by key, since a map would hide a name that comes twice.
func parseMembers(header []byte) (members []member, err error) {
	if !json.Valid(header) || header[0] != '{' {
		return nil, errors.New("it is no JSON object")
	}
	decoder, seen := json.NewDecoder(bytes.NewReader(header)), map[string]bool{}
	_, _ = decoder.Token() // The text is valid.
	for decoder.More() {
		key, _ := decoder.Token()
		m := member{name: fmt.Sprint(key)}
		if m.name == metadataKey {
			_ = decoder.Decode(new(json.RawMessage))
			continue
		}
		if decoder.Decode(&m) != nil || m.DType == "" || m.Shape == nil || len(m.Offsets) != 2 {
			return nil, fmt.Errorf("%s needs a dtype, a shape and two data_offsets", words.Quote(m.name))
		}
		if seen[m.name] {
			return nil, fmt.Errorf("it has two tensors named %s", words.Quote(m.name))
		}
		members, seen[m.name] = append(members, m), true
	}
	return members, nil
}

// tensor checks a member that is to start at an offset of the data.
func (m member) tensor(data *io.SectionReader, start int64, limits limit.Limits) (*Tensor, error) {
	size := m.Offsets[1] - start
	switch {
	case m.Offsets[0] != start || m.Offsets[1] < start:
		return nil, fmt.Errorf("its data_offsets are %v, but must rise from %d", m.Offsets, start)
	case m.Offsets[1] > data.Size():
		return nil, fmt.Errorf("it ends at byte %d of the data, which is cut short at %d", m.Offsets[1], data.Size())
	}
	element, known := safetensorsElements[m.DType]
	if !known {
		why := fmt.Errorf("%s has the dtype %s, which is not read", words.Quote(m.name), words.Quote(m.DType))
		return &Tensor{Name: m.name, Err: why}, nil
	}
	spec := ops.Spec{DType: element.DType, Shape: m.Shape}
	if err := rawmem.Placeholder(spec).Check(); err != nil {
		return nil, fmt.Errorf("it %w", err)
	}
	if width := int64(element.Width); size%width != 0 || size/width != int64(m.Shape.Len()) {
		return nil, fmt.Errorf("it is %s %v, but holds %s", m.DType, m.Shape, words.Plural(size, "byte"))
	}
	read := func() (ops.AnyTensor, error) {
		stored, err := readBytes(size, func(into []byte) error {
			_, err := io.ReadFull(io.NewSectionReader(data, start, size), into)
			return err
		})
		if err := cmp.Or(err, m.checkUnsigned(stored)); err != nil {
			return nil, err
		}
		return element.Decode(stored).Reshape(m.Shape, ops.Quantization{}), nil
	}
	return &Tensor{Name: m.name, Spec: spec, Stored: element.Stored, Err: limits.CheckShape(m.Shape), read: read}, nil
}

func (m member) checkUnsigned(stored []byte) error {
	if m.DType == "U64" && slices.ContainsFunc(rawmem.Cast[int64](stored), func(v int64) bool { return v < 0 }) {
		return errors.New("holds a uint64 that does not fit int64")
	}
	return nil
}
