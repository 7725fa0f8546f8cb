package proptest_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
	"github.com/opexplorer/opexplorer/proptest"
)

// printer stands in for the *testing.T of a test, and prints when each failure happens.
type printer struct{ testing.TB }

func (printer) Helper()                  {}
func (printer) Context() context.Context { return context.Background() }
func (printer) Error(args ...any) {
	_, when, _ := strings.Cut(fmt.Sprint(args...), "happens ")
	when, _, _ = strings.Cut(when, " (")
	fmt.Println(when)
}

func ExampleCheck() {
	// This convolution forgets to flip its kernel.
	myConv := func(c ops.Case) (ops.AnyTensor, error) {
		conv := c.Op.(*ops.Conv2D)
		if conv.Groups > 1 {
			return nil, fmt.Errorf("%w: groups", proptest.ErrUnsupported)
		}
		conv.Flip = false
		return ref.Run(conv, c.Inputs...)
	}
	proptest.Check(printer{}, proptest.Options{
		Ops:    []string{"conv2d"},
		Set:    []string{"dtype=float32", "kernel_size=3", "size=3", "padding=valid", "channels=1..4", "filters=1..4"},
		Kernel: myConv,
		Cases:  100,
	})
	// Output: only when flip is true
}
