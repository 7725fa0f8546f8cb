package scene

import (
	"context"

	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/ops"
)

// Masking is what a mask leaves to compute. It is zero without a mask, and until a propagated one is known.
type Masking struct {
	Live, Positions int
	Conv            *Scene // the convolution that a propagated mask steers, or nil
}

func (s *Scene) masking(ctx context.Context) (m Masking) {
	mask := s.Tensors["mask"]
	if op, ok := s.Case.Op.(*ops.MaskPropagate); ok && s.Output.Data != nil {
		mask, m.Conv = s.Output, s.steeredConv(ctx, op)
	} else if !s.Masked() {
		return m
	}
	m.Positions = mask.Spec.Shape.Len()
	for offset := range m.Positions {
		if mask.Data.Float(offset) != 0 {
			m.Live++
		}
	}
	return m
}

// steeredConv convolves the input mask itself with a kernel of ones, where the
// propagated mask is live. It is nil if the kernel would be larger than is worth making.
func (s *Scene) steeredConv(ctx context.Context, op *ops.MaskPropagate) *Scene {
	const maxTaps = 1 << 16
	mask, window := s.Tensors["mask"].Data, ops.Shape{1, 1, op.Window[0], op.Window[1]}
	if window.Len() > maxTaps {
		return nil
	}
	// Both shapes are valid, as the mask's and the window's are.
	copied := func(t ops.AnyTensor, offset int, _ []int) { t.SetFloat(offset, mask.Float(offset)) }
	input, _ := fill.New(ops.Spec{Shape: append(ops.Shape{1, 1}, mask.Spec().Shape...)}, copied)
	kernel, _ := fill.New(ops.Spec{Shape: window}, fill.Ones)
	conv, err := Open(ctx, ops.Case{
		Op:     &ops.MaskConv{Kernel: kernel, Stride: op.Stride, Dilation: op.Dilation, Padding: op.Padding},
		Inputs: []ops.AnyTensor{input, s.Output.Data},
	}, s.Options)
	if err == nil && conv.Pending {
		conv = conv.Finish(ctx)
	}
	return conv
}
