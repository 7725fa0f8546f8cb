package tensorio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/x448/float16"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/ops"
)

// A .npy file is this magic, two version bytes, the header's length (2 bytes
// in version 1, otherwise 4), a Python dict as text, and the elements.
const (
	npyMagic     = "\x93NUMPY"
	npyMaxHeader = 1 << 20
)

// npyCodes has NumPy's kind and size for each dtype.
var npyCodes = []string{
	ops.Float32: "f4", ops.Float64: "f8", ops.Int8: "i1", ops.Uint8: "u1",
	ops.Int16: "i2", ops.Int32: "i4", ops.Int64: "i8", ops.Bool: "b1",
}

// npyWidened has the types that we lack, and the type that holds each of them.
var npyWidened = map[string]ops.DType{"f2": ops.Float32, "u2": ops.Int32, "u4": ops.Int64, "u8": ops.Int64}

var (
	npyDescr = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=]?)([^'"]*)['"]`)
	npyOrder = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)
)

type npyHeader struct {
	spec               ops.Spec
	code               string
	width              int // bytes per stored element
	bigEndian, fortran bool
}

// readNPY reads an array from r, which holds size bytes.
func readNPY(r io.Reader, size int64, limits limit.Limits) (ops.AnyTensor, error) {
	rest := &io.LimitedReader{R: r, N: size}
	h, err := readWholeHeader(rest)
	if err != nil {
		return nil, err
	}
	if err := limits.CheckShape(h.spec.Shape); err != nil {
		return nil, err
	}
	t, err := ops.New(h.spec)
	if err != nil {
		return nil, err
	}
	stored := rawmem.Bytes(t)[:h.spec.Shape.Len()*h.width]
	if _, err := io.ReadFull(rest, stored); err != nil {
		return nil, fmt.Errorf("is cut short or damaged: %w", err)
	}
	if err := h.decode(t, stored); err != nil {
		return nil, err
	}
	if h.fortran && len(h.spec.Shape) > 1 {
		t = fromFortran(t)
	}
	return t, nil
}

// readWholeHeader also checks that the elements follow.
func readWholeHeader(rest *io.LimitedReader) (npyHeader, error) {
	h, err := readNPYHeader(rest)
	if err != nil {
		return h, err
	}
	if int64(h.spec.Shape.Len()) > rest.N/int64(h.width) {
		return h, fmt.Errorf("is cut short: its header promises %v values of %d bytes, but only %s follow",
			h.spec.Shape, h.width, words.Plural(rest.N, "byte"))
	}
	return h, nil
}

func readNPYHeader(r io.Reader) (h npyHeader, err error) {
	cut := errors.New("is cut short inside its .npy header")
	var start [12]byte
	if _, err := io.ReadFull(r, start[:10]); err != nil {
		return h, cut
	}
	if string(start[:6]) != npyMagic {
		return h, errors.New("is not a .npy file: it does not start with \\x93NUMPY")
	}
	if start[6] < 1 || start[6] > 3 {
		return h, fmt.Errorf("has .npy version %d; versions 1 to 3 are known", start[6])
	}
	if start[6] > 1 {
		if _, err := io.ReadFull(r, start[10:]); err != nil {
			return h, cut
		}
	}
	length := binary.LittleEndian.Uint32(start[8:])
	if length > npyMaxHeader {
		return h, fmt.Errorf("claims a .npy header of %d bytes; the limit is %d", length, npyMaxHeader)
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(r, text); err != nil {
		return h, cut
	}
	return parseNPYHeader(string(text))
}

func parseNPYHeader(text string) (h npyHeader, err error) {
	descr, order := npyDescr.FindStringSubmatch(text), npyOrder.FindStringSubmatch(text)
	shape := npyShape.FindStringSubmatch(text)
	if descr == nil || order == nil || shape == nil {
		return h, fmt.Errorf("has the .npy header %s; it needs a plain descr, fortran_order and shape", words.Quote(text))
	}
	h.code, h.bigEndian, h.fortran = descr[2], descr[1] == ">", order[1] == "True"
	if wider, ok := npyWidened[h.code]; ok {
		h.spec.DType = wider
	} else if i := slices.Index(npyCodes, h.code); i >= 0 {
		h.spec.DType = ops.DType(i)
	} else {
		kind := "unsupported"
		if strings.HasPrefix(h.code, "c") {
			kind = "complex"
		}
		return h, fmt.Errorf("holds %s values (dtype %s); save real numbers, integers or bools",
			kind, words.Quote(descr[1]+h.code))
	}
	h.width = int(h.code[1] - '0')
	for field := range strings.FieldsFuncSeq(shape[1], func(r rune) bool { return r == ',' || r == ' ' || r == 'L' }) {
		length, err := strconv.Atoi(field)
		if err != nil || length < 0 {
			return h, fmt.Errorf("has the length %s in its shape; it must be a count that fits 63 bits", words.Quote(field))
		}
		h.spec.Shape = append(h.spec.Shape, length)
	}
	return h, nil
}

// decode turns the stored elements, which lie at the start of t's memory, into t's own.
func (h npyHeader) decode(t ops.AnyTensor, stored []byte) error {
	if h.bigEndian {
		for element := range slices.Chunk(stored, h.width) {
			slices.Reverse(element)
		}
	}
	rawmem.Unpack(t, stored, h.width, rawmem.Float16)
	if h.code != "u8" {
		return nil
	}
	for _, v := range slices.Backward(rawmem.Cast[uint64](stored)) {
		if v > math.MaxInt64 {
			return fmt.Errorf("holds the uint64 %d, which does not fit int64", v)
		}
	}
	return nil
}

// fromFortran reorders elements that were stored with the first axis fastest.
func fromFortran(t ops.AnyTensor) ops.AnyTensor {
	spec, ordered := t.Spec(), t.Clone()
	from, to, size := rawmem.Bytes(t), rawmem.Bytes(ordered), spec.DType.Size()
	for offset, index := range fill.Cells(spec.Shape) {
		source := 0
		for axis := len(index) - 1; axis >= 0; axis-- {
			source = source*spec.Shape[axis] + index[axis]
		}
		copy(to[offset*size:][:size], from[source*size:])
	}
	return ordered
}

func writeNPY(w io.Writer, t ops.AnyTensor) error {
	return writeArray(w, npyCodes[t.Spec().DType], t.Spec().Shape, rawmem.Bytes(t))
}

// writeHalves rounds a float tensor to float16.
func writeHalves(w io.Writer, t ops.AnyTensor) error {
	halves := make([]float16.Float16, t.Spec().Shape.Len())
	for i := range halves {
		halves[i] = float16.Fromfloat32(float32(t.Float(i)))
	}
	return writeArray(w, "f2", t.Spec().Shape, rawmem.Cast[byte](halves))
}

func writeArray(w io.Writer, code string, lengths ops.Shape, data []byte) error {
	shape := ""
	for _, length := range lengths {
		shape += strconv.Itoa(length) + ","
	}
	header := fmt.Sprintf("{'descr': '<%s', 'fortran_order': False, 'shape': (%s), }", code, shape)
	// The data starts on a multiple of 64 bytes, after the 10 before the header and a newline.
	header += strings.Repeat(" ", 63-(10+len(header))%64) + "\n"
	start := binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(header)))
	if _, err := w.Write(append(start, header...)); err != nil {
		return err
	}
	_, err := w.Write(data)
	return err
}
