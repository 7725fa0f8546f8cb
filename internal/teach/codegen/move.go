package codegen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register("reshape", (*script).reshapeInput)
	register("transpose", (*script).transposeInput)
	register("concat", (*script).concatInputs)
	register("slice", (*script).sliceInput)
	register("gather", (*script).gatherInput)
	register("tile", (*script).tileInput)
}

func (p *script) inputShape() ops.Shape { return p.Inputs[0].Spec().Shape }

// perAxis returns a list that has an entry for each axis, or else one that repeats a number.
func (p *script) perAxis(list []int, usual int) []int {
	if len(list) == 0 {
		return slices.Repeat([]int{usual}, len(p.inputShape()))
	}
	return list
}

func (p *script) reshapeInput() error {
	p.line("y = %s.reshape(x, [%s])", p.module, commas(p.Op.(*ops.Reshape).Shape...))
	return nil
}

func (p *script) transposeInput() error {
	order := dims.Order(p.Op.(*ops.Transpose).Order, len(p.inputShape()))
	p.line("y = %s(x, [%s])", p.either("torch.permute", "tf.transpose"), commas(order...))
	return nil
}

func (p *script) concatInputs() error {
	var names []string
	for _, t := range p.tensors {
		names = append(names, t.variable())
	}
	p.line("y = %s([%s], %d)", p.either("torch.cat", "tf.concat"), commas(names...), p.Op.(*ops.Concat).Axis)
	return nil
}

// sliceInput takes the cells forwards, since PyTorch cannot step back, and then turns those axes round.
func (p *script) sliceInput() error {
	op := p.Op.(*ops.Slice)
	var ranges []string
	var backwards []int
	for axis, size := range catalog.Output(p.Case).Shape {
		first, step := p.perAxis(op.Start, 0)[axis], cmp.Or(p.perAxis(op.Step, 1)[axis], 1)
		if size == 1 {
			step = 1
		} else if step < 0 {
			first, step, backwards = first+(size-1)*step, -step, append(backwards, axis)
		}
		text := fmt.Sprintf("%d:%d", first, first+(size-1)*step+1)
		if step > 1 {
			text += fmt.Sprint(":", step)
		}
		ranges = append(ranges, text)
	}
	p.line("y = x[%s]", cmp.Or(commas(ranges...), "..."))
	if backwards != nil {
		p.line("y = %s(y, [%s])", p.either("torch.flip", "tf.reverse"), commas(backwards...))
	}
	return nil
}

func (p *script) gatherInput() error {
	shape := p.inputShape()
	axis := dims.Resolve(p.Op.(*ops.Gather).Axis, len(shape))
	if p.torch {
		p.line("y = x[%sindices]", strings.Repeat(":, ", axis))
		return nil
	}
	if holds(p.Inputs[1], func(index float64) bool { return index < 0 }) {
		p.line("indices = tf.where(indices < 0, indices + %d, indices)", shape[axis])
	}
	p.line("y = tf.gather(x, indices, axis=%d)", axis)
	return nil
}

func (p *script) tileInput() error {
	p.line("y = %s.tile(x, [%s])", p.module, commas(p.perAxis(p.Op.(*ops.Tile).Repeats, 1)...))
	return nil
}
