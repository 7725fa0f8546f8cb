// Package sealed closes the two gaps in package ops's sealed interfaces: a nil
// pointer satisfies one, and so does any struct that embeds an operator or a tensor.
package sealed

import (
	"errors"
	"fmt"
	"reflect"
)

const opsPath = "github.com/opexplorer/opexplorer/ops"

// ErrNil is the error for nil, with or without a type.
var ErrNil = errors.New("is missing")

// Check reports an operator or a tensor that is not a pointer to a struct of
// package ops. Its error lacks a subject. It allocates nothing for a good value.
func Check(value any) error {
	v := reflect.ValueOf(value)
	switch {
	case value == nil:
		return ErrNil
	case v.Kind() != reflect.Pointer || v.Type().Elem().PkgPath() != opsPath:
		return fmt.Errorf("has type %v, which is not of package ops; pass the value that it embeds", v.Type())
	case v.IsNil():
		return ErrNil
	}
	return nil
}
