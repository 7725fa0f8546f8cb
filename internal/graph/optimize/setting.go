package optimize

import (
	"reflect"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// setting returns a field that several operators have.
func setting[T any](op ops.Operator, name string) (value T, ok bool) {
	field := reflect.ValueOf(op).Elem().FieldByName(name)
	if !field.IsValid() {
		return value, false
	}
	return reflect.TypeAssert[T](field)
}

// withSetting returns a copy of an operator with another value in a field.
func withSetting(op ops.Operator, name string, value any) ops.Operator {
	clone := graph.CloneOperator(op)
	reflect.ValueOf(clone).Elem().FieldByName(name).Set(reflect.ValueOf(value))
	return clone
}
