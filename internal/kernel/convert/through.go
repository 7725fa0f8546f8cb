package convert

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

// through runs an operator on codes as ONNX defines it.
type through struct {
	dequantize        []kernel.Program
	compute, quantize kernel.Program
	floats            []ops.AnyTensor // in scratch memory: one for each input, and then the output
	info              kernel.Info
}

// ThroughFloats returns the program of an operator on 8-bit codes under [ops.RoundFloat]. It dequantizes
// the inputs into scratch memory, runs the program that plan makes for float32, and quantizes its output.
func ThroughFloats(
	inputs []ops.Spec, output ops.Spec, config kernel.Config,
	plan func(inputs []ops.Spec, output ops.Spec) kernel.Program,
) kernel.Program {
	p := &through{}
	reserve := func(shape ops.Shape) ops.Spec {
		t := &ops.Tensor[float32]{Shape: shape}
		kernel.Reserve(config.Scratch, &t.Data, shape.Len())
		p.floats = append(p.floats, t)
		return t.Spec()
	}
	var floats []ops.Spec
	for i, input := range inputs {
		floats = append(floats, reserve(input.Shape))
		p.dequantize = append(p.dequantize, NewDequantize(&ops.Dequantize{}, inputs[i:i+1], floats[i], config))
		p.info.Include(p.dequantize[i].Info())
	}
	result := reserve(output.Shape)
	p.compute = plan(floats, result)
	quantize := &ops.Quantize{To: output.DType, Quantization: output.Quantization, Rounding: ops.RoundFloat}
	p.quantize = NewQuantize(quantize, []ops.Spec{result}, output, config)
	p.info.Include(p.compute.Info())
	p.info.Include(p.quantize.Info())
	return p
}

func (p *through) Info() kernel.Info { return p.info }

func (p *through) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	for i, dequantize := range p.dequantize {
		if err := dequantize.Run(p.floats[i], inputs[i:i+1]); err != nil {
			return err
		}
	}
	n := len(inputs)
	if err := p.compute.Run(p.floats[n], p.floats[:n]); err != nil {
		return err
	}
	return p.quantize.Run(output, p.floats[n:])
}
