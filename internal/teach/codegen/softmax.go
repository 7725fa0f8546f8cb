package codegen

import (
	"fmt"

	"github.com/opexplorer/opexplorer/ops"
)

func init() { register("softmax", softmax) }

func softmax(p *script) error {
	op, function, x := p.Op.(*ops.Softmax), "softmax", "x"
	if op.Log {
		function = "log_softmax"
	}
	if op.Beta != 0 && op.Beta != 1 {
		x = fmt.Sprint(float64(op.Beta), " * x")
	}
	return p.inFloats(op.Requantization, func() error {
		p.line("y = %s.%s(%s, %d)", p.either("torch", "tf.nn"), function, x, op.Axis)
		return nil
	})
}
