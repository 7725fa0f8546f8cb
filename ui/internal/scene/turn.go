package scene

import (
	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

// Backward is the edit that gives the gradient with respect to a tensor, under an upstream that it makes up.
func Backward(name string) Edit {
	return func(old ops.Case, limits limit.Limits) (ops.Case, string, error) {
		c, err := catalog.Turned(catalog.Forward(old), name, editLimits(old, limits))
		return c, "", err
	}
}

// Forward is the edit that drops grad and upstream.
func Forward(old ops.Case, _ limit.Limits) (ops.Case, string, error) {
	return catalog.Forward(old), "", nil
}
