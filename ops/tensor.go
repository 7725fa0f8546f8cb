package ops

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/sealed"
)

// Tensor is a dense array. A *Tensor is an [AnyTensor].
type Tensor[T Element] struct {
	Shape Shape
	// Data is row-major: element (i, j, k) is Data[(i·Shape[1]+j)·Shape[2]+k].
	Data []T
	// Quantization gives integer codes their meaning.
	Quantization Quantization
}

// Spec is all of a tensor but its data.
type Spec struct {
	DType        DType
	Shape        Shape
	Quantization Quantization
}

// AnyTensor is a *[Tensor] of any element type. Its methods address elements
// by their offset in Data, and convert as Go does; true is 1, and any value
// but 0 is true. A struct that embeds one is refused with an error.
type AnyTensor interface {
	Spec() Spec
	Float(offset int) float64
	Int(offset int) int64
	SetFloat(offset int, v float64)
	SetInt(offset int, v int64)
	// Clone returns a copy that shares no memory.
	Clone() AnyTensor
	// Reshape returns a tensor of another shape and quantization that shares
	// the data.
	Reshape(shape Shape, q Quantization) AnyTensor
	// Check reports a nil tensor, a bad shape, or data of another length.
	Check() error

	sealed()
}

// New returns a tensor of zeros.
func New(spec Spec) (AnyTensor, error) {
	if err := spec.check(); err != nil {
		return nil, fmt.Errorf("tensor %w", err)
	}
	return constructors[spec.DType](spec), nil
}

var constructors = [...]func(Spec) AnyTensor{
	Float32: zeros[float32], Float64: zeros[float64], Int8: zeros[int8], Uint8: zeros[uint8],
	Int16: zeros[int16], Int32: zeros[int32], Int64: zeros[int64], Bool: zeros[bool],
}

func zeros[T Element](spec Spec) AnyTensor {
	return &Tensor[T]{slices.Clone(spec.Shape), make([]T, spec.Shape.Len()), spec.Quantization.clone()}
}

// noTensor is the DType that Specs gives to what is not a tensor.
const noTensor DType = math.MaxUint8 - 1

func (s Spec) check() error {
	if s.DType == noTensor {
		return errors.New("is nil, or not a *Tensor")
	}
	if s.DType > Bool {
		return fmt.Errorf("has dtype %v; choose from %v", s.DType, dtypeNames)
	}
	return s.Shape.check()
}

// String returns the type and shape, as in "float32 1x3x32x32".
func (s Spec) String() string { return s.DType.String() + " " + s.Shape.String() }

// Spec returns the tensor's type, shape and quantization. It shares their slices.
func (t *Tensor[T]) Spec() Spec {
	spec := Spec{Shape: t.Shape, Quantization: t.Quantization}
	switch any(t).(type) {
	case *Tensor[float64]:
		spec.DType = Float64
	case *Tensor[int8]:
		spec.DType = Int8
	case *Tensor[uint8]:
		spec.DType = Uint8
	case *Tensor[int16]:
		spec.DType = Int16
	case *Tensor[int32]:
		spec.DType = Int32
	case *Tensor[int64]:
		spec.DType = Int64
	case *Tensor[bool]:
		spec.DType = Bool
	}
	return spec
}

// Float returns Data[offset] as a float64.
func (t *Tensor[T]) Float(offset int) float64 { return load[float64](&t.Data[offset]) }

// Int returns Data[offset] as an int64.
func (t *Tensor[T]) Int(offset int) int64 { return load[int64](&t.Data[offset]) }

// SetFloat stores v in Data[offset].
func (t *Tensor[T]) SetFloat(offset int, v float64) { store(&t.Data[offset], v) }

// SetInt stores v in Data[offset]. A narrower integer type keeps the low bits.
func (t *Tensor[T]) SetInt(offset int, v int64) { store(&t.Data[offset], v) }

// Clone returns a copy that shares no memory with t.
func (t *Tensor[T]) Clone() AnyTensor {
	return &Tensor[T]{slices.Clone(t.Shape), slices.Clone(t.Data), t.Quantization.clone()}
}

// Reshape returns a tensor of another shape and quantization that shares t's data.
func (t *Tensor[T]) Reshape(shape Shape, q Quantization) AnyTensor {
	return &Tensor[T]{shape, t.Data, q}
}

// Check reports a nil tensor, a bad shape, or data of another length.
func (t *Tensor[T]) Check() error {
	if t == nil {
		return errMissing
	}
	if err := t.Shape.check(); err != nil {
		return err
	}
	if len(t.Data) != t.Shape.Len() && !sealed.IsPlaceholder(t.Data) {
		return fmt.Errorf("has %d values, but shape %v needs %d", len(t.Data), t.Shape, t.Shape.Len())
	}
	return nil
}

func (*Tensor[T]) sealed() {}

var errMissing = errors.New("is missing")

func load[V float64 | int64](element any) V {
	switch p := element.(type) {
	case *float32:
		return V(*p)
	case *float64:
		return V(*p)
	case *int8:
		return V(*p)
	case *uint8:
		return V(*p)
	case *int16:
		return V(*p)
	case *int32:
		return V(*p)
	case *int64:
		return V(*p)
	case *bool:
		if *p {
			return 1
		}
	}
	return 0
}

func store[V float64 | int64](element any, v V) {
	switch p := element.(type) {
	case *float32:
		*p = float32(v)
	case *float64:
		*p = float64(v)
	case *int8:
		*p = int8(v)
	case *uint8:
		*p = uint8(v)
	case *int16:
		*p = int16(v)
	case *int32:
		*p = int32(v)
	case *int64:
		*p = int64(v)
	case *bool:
		*p = v != 0
	}
}
