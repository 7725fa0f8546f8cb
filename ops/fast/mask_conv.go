package fast

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/conv"
	"github.com/opexplorer/opexplorer/internal/kernel/depthwise"
	"github.com/opexplorer/opexplorer/internal/kernel/mask"
	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(planMaskConv) }

var pathCleared = kernel.Declare(kernel.Generic, "mask/dense-then-clear")

// depthwiseLead is about how many times faster the depthwise kernels are than
// the general ones, which can skip dead positions.
const depthwiseLead = 48

// maskConv chooses a path by the number of live positions. With all of them
// live, it is the plain convolution.
type maskConv struct {
	dense  kernel.Program
	sparse kernel.Program // takes the mask; the same as dense if that can
	last   kernel.Program
	log    *kernel.Log

	// For clearing after dense, the output is planes of one cell for each of live.
	live      []bool
	dead      []int32
	cellBytes int
}

func planMaskConv(op *ops.MaskConv, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	geometry, _ := op.Geometry(inputs...) // NewPlan has checked the operator.
	v := &kernel.Conv{Geometry: geometry, Op: (*ops.Conv2D)(op), Input: inputs[0], Masked: true}
	m := &maskConv{log: config.Log, cellBytes: output.DType.Size()}
	if depthwise.Supports(v) {
		config.Scratch.Share(func() { m.dense = depthwise.New(v, config) }, func() { m.sparse = conv.New(v, config) })
		kernel.Reserve(config.Scratch, &m.live, v.Out[0]*v.Out[1])
		kernel.Reserve(config.Scratch, &m.dead, v.Out[0]*v.Out[1])
	} else {
		m.dense = planConv(v, config)
		m.sparse = m.dense
	}
	if op.Layout == ops.NHWC {
		m.cellBytes *= v.Filters
	}
	m.last = m.dense
	return m
}

// Run implements [kernel.Program].
func (m *maskConv) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	live, all := mask.Count(inputs[1]), inputs[1].Spec().Shape.Len()
	clears := live < all && m.sparse != m.dense && live > all/depthwiseLead
	if live < all && !clears {
		m.last = m.sparse
		return m.sparse.Run(output, inputs)
	}
	m.last = m.dense
	err := m.dense.Run(output, inputs[:1])
	if clears {
		m.log.Note(pathCleared)
		mask.Read(m.live, inputs[1])
		m.clearDead(rawmem.Bytes(output))
	}
	return err
}

func (m *maskConv) clearDead(output []byte) {
	dead := m.dead[:0]
	for i, live := range m.live {
		if !live {
			dead = append(dead, int32(i))
		}
	}
	for ; len(output) > 0; output = output[len(m.live)*m.cellBytes:] {
		if m.cellBytes == 4 { // too short to be worth a call of clear
			plane := rawmem.Cast[uint32](output)
			for _, i := range dead {
				plane[i] = 0
			}
			continue
		}
		for _, i := range dead {
			clear(output[int(i)*m.cellBytes:][:m.cellBytes])
		}
	}
}

// Info implements [kernel.Program].
func (m *maskConv) Info() kernel.Info { return m.last.Info() }
