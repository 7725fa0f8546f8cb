package onnx

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opexplorer/opexplorer/ops"
)

// element is a TensorProto.DataType.
type element int

const (
	float32Element, uint8Element, int8Element, int16Element, int32Element    element = 1, 2, 3, 5, 6
	int64Element, boolElement, float16Element, float64Element, bfloatElement element = 7, 9, 10, 11, 16
	uint16Element, uint4Element, int4Element                                 element = 4, 21, 22
)

// elementNames are by number. In capitals, they are how a Cast spelled its type before operator set 6.
var elementNames = []string{
	"undefined", "float", "uint8", "int8", "uint16", "int16", "int32", "int64", "string", "bool", "float16", "double",
	"uint32", "uint64", "complex64", "complex128", "bfloat16", "float8e4m3fn", "float8e4m3fnuz", "float8e5m2",
	"float8e5m2fnuz", "uint4", "int4", "float4e2m1", "float8e8m0", "uint2", "int2",
}

func (e element) String() string {
	if e >= 0 && int(e) < len(elementNames) {
		return elementNames[e]
	}
	return fmt.Sprintf("number %d", int(e))
}

// encoding says how an element type is stored, and what it is read as.
type encoding struct {
	dtype ops.DType
	bits  int              // in raw_data
	list  protowire.Number // the typed field, in the absence of raw_data
	kind  protowire.Type
}

// size returns the bytes of an element, or of a pair of 4-bit ones.
func (e encoding) size() int { return (e.bits + 7) / 8 }

var encodings = map[element]encoding{
	float32Element: {ops.Float32, 32, tensorFloats, protowire.Fixed32Type},
	float64Element: {ops.Float64, 64, tensorDoubles, protowire.Fixed64Type},
	float16Element: {ops.Float32, 16, tensorInt32s, protowire.VarintType},
	bfloatElement:  {ops.Float32, 16, tensorInt32s, protowire.VarintType},
	uint4Element:   {ops.Uint8, 4, tensorInt32s, protowire.VarintType},
	int4Element:    {ops.Int8, 4, tensorInt32s, protowire.VarintType},
	uint8Element:   {ops.Uint8, 8, tensorInt32s, protowire.VarintType},
	int8Element:    {ops.Int8, 8, tensorInt32s, protowire.VarintType},
	uint16Element:  {ops.Int32, 16, tensorInt32s, protowire.VarintType},
	int16Element:   {ops.Int16, 16, tensorInt32s, protowire.VarintType},
	int32Element:   {ops.Int32, 32, tensorInt32s, protowire.VarintType},
	int64Element:   {ops.Int64, 64, tensorInt64s, protowire.VarintType},
	boolElement:    {ops.Bool, 8, tensorInt32s, protowire.VarintType},
}

// plainElements has the types that are read as they are.
var plainElements = [...]element{
	ops.Float32: float32Element, ops.Float64: float64Element, ops.Int8: int8Element, ops.Uint8: uint8Element,
	ops.Int16: int16Element, ops.Int32: int32Element, ops.Int64: int64Element, ops.Bool: boolElement,
}

var halfNames = map[element]string{float16Element: "float16", bfloatElement: "bfloat16"}

// narrowRanges has the integer types that are widened. Arithmetic on them would wrap at the wrong place.
var narrowRanges = map[element][2]int64{uint4Element: {0, 15}, int4Element: {-8, 7}, uint16Element: {0, 65535}}

// takeNarrowIntegers lists the operators that may read them.
var takeNarrowIntegers = []string{"QuantizeLinear", "DequantizeLinear", "Cast", "CastLike", "Identity", "Shape"}

func (e element) dtype() ops.DType { return encodings[e].dtype }

func (e element) isNarrowInteger() bool { return narrowRanges[e][1] != 0 }

func (e element) isWidened() bool { return halfNames[e] != "" || e.isNarrowInteger() }

// limits returns the least and the greatest value of an integer type.
func (e element) limits() (lo, hi int64) {
	if e.isNarrowInteger() {
		return narrowRanges[e][0], narrowRanges[e][1]
	}
	return e.dtype().Range()
}

func (e element) check(name string) error {
	if _, ok := encodings[e]; !ok {
		return refusal{fmt.Errorf("%q has the ONNX element type %v, for which there is no dtype", name, e)}
	}
	return nil
}
