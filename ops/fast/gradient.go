package fast

import (
	"reflect"

	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/backward"
	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(planGradient) }

func planGradient(op *ops.Gradient, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	if program := backward.New(op, inputs, output, config); program != nil {
		return program
	}
	return byDefinition{&ops.Gradient{Of: privateCopy(op.Of), Input: op.Input}}
}

// privateCopy returns an operator that shares no tensor and no list with op.
func privateCopy(op ops.Operator) ops.Operator {
	clone := reflect.New(reflect.TypeOf(op).Elem())
	clone.Elem().Set(reflect.ValueOf(op).Elem())
	for i := range clone.Elem().NumField() {
		field := clone.Elem().Field(i)
		if tensor, ok := field.Interface().(ops.AnyTensor); ok {
			field.Set(reflect.ValueOf(tensor.Clone()))
		} else if field.Kind() == reflect.Slice {
			field.Set(reflect.AppendSlice(reflect.Zero(field.Type()), field))
		}
	}
	return clone.Interface().(ops.Operator)
}
