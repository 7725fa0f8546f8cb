// Package opfield reads and replaces, by name, a field that several operators have, such as
// Activation or Layout. Its operators are never nil.
package opfield

import (
	"reflect"

	"github.com/opexplorer/opexplorer/ops"
)

// Has reports whether an operator has a field.
func Has(op ops.Operator, name string) bool { return fieldOf(op, name).IsValid() }

// Get returns a field of the type T, or zero if the operator has none.
func Get[T any](op ops.Operator, name string) (value T) {
	if Has(op, name) {
		value, _ = fieldOf(op, name).Interface().(T) // A tensor may be nil.
	}
	return value
}

// With returns a copy of an operator with another value in a field that it has.
func With(op ops.Operator, name string, value any) ops.Operator {
	clone := Clone(op)
	fieldOf(clone, name).Set(reflect.ValueOf(value))
	return clone
}

// Clone returns a copy that shares the operator's tensors and lists.
func Clone(op ops.Operator) ops.Operator {
	clone := reflect.New(reflect.TypeOf(op).Elem())
	clone.Elem().Set(reflect.ValueOf(op).Elem())
	return clone.Interface().(ops.Operator)
}

// DeepClone returns a copy that shares no tensor and no list with the operator.
func DeepClone(op ops.Operator) ops.Operator {
	clone := Clone(op)
	for _, field := range reflect.ValueOf(clone).Elem().Fields() {
		if tensor, ok := field.Interface().(ops.AnyTensor); ok {
			field.Set(reflect.ValueOf(tensor.Clone()))
		} else if field.Kind() == reflect.Slice {
			field.Set(reflect.AppendSlice(reflect.Zero(field.Type()), field))
		}
	}
	return clone
}

func fieldOf(op ops.Operator, name string) reflect.Value {
	return reflect.ValueOf(op).Elem().FieldByName(name)
}
