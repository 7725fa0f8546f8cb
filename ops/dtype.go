package ops

import (
	"fmt"
	"math"
)

// Element is the set of types that a tensor can hold.
type Element interface {
	float32 | float64 | int8 | uint8 | int16 | int32 | int64 | bool
}

// DType names an [Element] type at run time.
type DType uint8

// The element types.
const (
	Float32 DType = iota
	Float64
	Int8
	Uint8
	Int16
	Int32
	Int64
	Bool
)

var dtypeNames = []string{"float32", "float64", "int8", "uint8", "int16", "int32", "int64", "bool"}

// String returns the name that NumPy and case files use.
func (d DType) String() string { return enumName(dtypeNames, d) }

// IsFloat reports whether d is Float32 or Float64.
func (d DType) IsFloat() bool { return d == Float32 || d == Float64 }

// Size returns the bytes that one element takes.
func (d DType) Size() int {
	switch d {
	case Float64, Int64:
		return 8
	case Float32, Int32:
		return 4
	case Int16:
		return 2
	}
	return 1
}

// Range returns the least and greatest value of an integer type. Bool counts
// as 0 to 1, and a float type as int64.
func (d DType) Range() (lo, hi int64) {
	switch d {
	case Bool:
		return 0, 1
	case Uint8:
		return 0, math.MaxUint8
	case Int8:
		return math.MinInt8, math.MaxInt8
	case Int16:
		return math.MinInt16, math.MaxInt16
	case Int32:
		return math.MinInt32, math.MaxInt32
	}
	return math.MinInt64, math.MaxInt64
}

// Holds reports whether v can be stored in type d. A float type may round v,
// but not to infinity; any other type must hold it exactly.
func (d DType) Holds(v float64) bool {
	if d.IsFloat() {
		return d == Float64 || math.IsInf(v, 0) || !math.IsInf(float64(float32(v)), 0)
	}
	lo, hi := d.Range()
	return v == math.Trunc(v) && v >= float64(lo) && v < float64(hi)+1
}

func (d DType) is8Bit() bool { return d == Int8 || d == Uint8 }

func enumName[E ~uint8](names []string, e E) string {
	if int(e) < len(names) {
		return names[e]
	}
	return fmt.Sprintf("invalid(%d)", uint8(e))
}
