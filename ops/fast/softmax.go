package fast

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(planSoftmax) }

var softmaxName = kernel.Declare(kernel.Generic, "softmax/lines")

func planSoftmax(op *ops.Softmax, _ []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	axis := op.Axis
	if axis < 0 {
		axis += len(output.Shape)
	}
	length, inner := output.Shape[axis], output.Shape[axis+1:].Len()
	compute := softmaxLine[float32](length, inner)
	if output.DType == ops.Float64 {
		compute = softmaxLine[float64](length, inner)
	}
	return newPortable(softmaxName, config, output, output.Shape.Len()/length, compute)
}

// softmaxLine computes one line of a tensor that is seen as [outer, length, inner].
func softmaxLine[T float32 | float64](length, inner int) partFunc {
	return func(output ops.AnyTensor, inputs []ops.AnyTensor, line int) {
		start, span := line/inner*length*inner+line%inner, (length-1)*inner+1
		x, y := kernel.Data[T](inputs[0])[start:][:span], kernel.Data[T](output)[start:][:span]
		largest := x[0]
		for i := 0; i < span; i += inner {
			largest = max(largest, x[i])
		}
		total := 0.0
		for i := 0; i < span; i += inner {
			y[i] = T(math.Exp(float64(x[i] - largest)))
			total += float64(y[i])
		}
		scale := T(1 / total)
		for i := 0; i < span; i += inner {
			y[i] *= scale
		}
	}
}
