package tensorio

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

// appendValue appends the shortest text that reads back as the element.
func appendValue(b []byte, t ops.AnyTensor, offset int) []byte {
	dtype, v := t.Spec().DType, t.Float(offset)
	switch {
	case dtype == ops.Bool:
		return strconv.AppendBool(b, v != 0)
	case !dtype.IsFloat():
		return strconv.AppendInt(b, t.Int(offset), 10)
	case math.IsNaN(v):
		return append(b, "nan"...)
	case math.IsInf(v, 1):
		return append(b, "inf"...)
	case math.IsInf(v, -1):
		return append(b, "-inf"...)
	case v == 0 || math.Abs(v) >= 1e-4 && math.Abs(v) < 1e15:
		return strconv.AppendFloat(b, v, 'f', -1, 8*dtype.Size())
	}
	return strconv.AppendFloat(b, v, 'e', -1, 8*dtype.Size())
}

// setValue parses one element. A float is rounded to the tensor's type; any
// other type must hold the value exactly.
func setValue(t ops.AnyTensor, offset int, text string) error {
	dtype := t.Spec().DType
	lo, hi := dtype.Range()
	if !dtype.IsFloat() {
		if v, err := strconv.ParseInt(text, 10, 64); err == nil && lo <= v && v <= hi {
			t.SetInt(offset, v)
			return nil
		}
	}
	bits := 64
	if dtype == ops.Float32 {
		bits = 32
	}
	v, err := strconv.ParseFloat(text, bits)
	switch {
	case strings.EqualFold(text, "true"):
		v = 1
	case strings.EqualFold(text, "false"):
	case errors.Is(err, strconv.ErrSyntax):
		return fmt.Errorf("%s is not a number", words.Quote(text))
	case dtype == ops.Int64 && math.Abs(v) >= 1<<53:
		return setLong(t, offset, text, v)
	case err != nil || !dtype.Holds(v):
		return fmt.Errorf("%s does not fit %v", words.Quote(text), dtype)
	}
	t.SetFloat(offset, v)
	return nil
}

// setLong sets an int64 from text such as 1e18, whose nearest float64, v, may be another integer.
func setLong(t ops.AnyTensor, offset int, text string, v float64) error {
	if math.Abs(v) <= 1<<63 {
		if exact, ok := new(big.Rat).SetString(text); ok && exact.IsInt() && exact.Num().IsInt64() {
			t.SetInt(offset, exact.Num().Int64())
			return nil
		}
	}
	return fmt.Errorf("%s does not fit int64", words.Quote(text))
}

// AppendJSON appends a tensor as case files hold it, with its data inline.
func AppendJSON(b []byte, t ops.AnyTensor) []byte {
	spec := t.Spec()
	b = fmt.Appendf(b, `{"dtype":%q,"shape":%s`, spec.DType, words.List(spec.Shape))
	b = appendOneOrList(b, "scale", spec.Quantization.Scale)
	b = appendOneOrList(b, "zero_point", spec.Quantization.ZeroPoint)
	b = append(b, `,"data":[`...)
	for offset := range spec.Shape.Len() {
		if offset > 0 {
			b = append(b, ',')
		}
		if v := t.Float(offset); math.IsNaN(v) || math.IsInf(v, 0) {
			b = append(appendValue(append(b, '"'), t, offset), '"')
		} else {
			b = appendValue(b, t, offset)
		}
	}
	return append(b, "]}"...)
}

func appendOneOrList[T any](b []byte, key string, values []T) []byte {
	if len(values) == 0 {
		return b
	}
	text, _ := json.Marshal(values) // A valid tensor's are finite.
	if len(values) == 1 {
		text = bytes.Trim(text, "[]")
	}
	return fmt.Appendf(b, ",%q:%s", key, text)
}

// fromJSONList makes a tensor from a valid JSON list of its row-major values.
func fromJSONList(spec ops.Spec, list []byte) (ops.AnyTensor, error) {
	if !bytes.HasPrefix(list, []byte("[")) {
		return nil, fmt.Errorf("data %s must be a list of numbers", words.Quote(string(list)))
	}
	separator := func(r rune) bool { return r == ',' || r == '[' || r == ']' || r <= ' ' }
	count := 0
	for range bytes.FieldsFuncSeq(list, separator) {
		count++
	}
	if count != spec.Shape.Len() {
		return nil, fmt.Errorf("data has %s, but shape %v needs %s",
			words.Plural(count, "value"), spec.Shape, words.Count(spec.Shape.Len()))
	}
	t, err := ops.New(spec)
	if err != nil {
		return nil, err
	}
	offset := 0
	for value := range bytes.FieldsFuncSeq(list, separator) {
		if err := setValue(t, offset, string(bytes.Trim(value, `"`))); err != nil {
			return nil, fmt.Errorf("data[%d]: %w", offset, err)
		}
		offset++
	}
	return t, nil
}
