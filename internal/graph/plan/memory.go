package plan

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

// memory holds the tensors of a plan's steps. The caller's inputs are read, and
// the outputs written, where they lie.
type memory struct {
	arena []byte
	// inputs and outputs have, for each of the caller's tensors, those of the steps that show it.
	inputs, outputs [][]ops.AnyTensor
	// copied has what to copy to each output that no step writes: an input, a constant or an earlier output.
	copied []ops.AnyTensor
}

func newMemory(
	inputs, outputs []*graph.Value, steps []*Step, constant func(*graph.Value) (ops.AnyTensor, error),
) (*memory, error) {
	offsets, size, _ := place(steps, outputs)
	m := &memory{
		arena:  rawmem.Aligned[byte](size),
		inputs: make([][]ops.AnyTensor, len(inputs)), outputs: make([][]ops.AnyTensor, len(outputs)),
		copied: make([]ops.AnyTensor, len(outputs)),
	}
	borrowers := map[*graph.Value]*[]ops.AnyTensor{}
	for i, v := range inputs {
		borrowers[v] = &m.inputs[i]
	}
	var err error
	constants := map[*graph.Value]ops.AnyTensor{}
	tensorOf := func(v *graph.Value) ops.AnyTensor {
		if v.IsConstant() {
			if constants[v] == nil && err == nil {
				constants[v], err = constant(v)
			}
			return constants[v]
		}
		if list := borrowers[source(v)]; list != nil {
			*list = append(*list, rawmem.Over(v.Spec, nil))
			return (*list)[len(*list)-1]
		}
		return rawmem.Over(v.Spec, m.arena[offsets[source(v)]:][:int(v.Bytes())])
	}
	for i, v := range outputs {
		if v.IsConstant() || borrowers[source(v)] != nil {
			m.copied[i] = tensorOf(v)
		} else {
			borrowers[source(v)] = &m.outputs[i]
		}
	}
	for _, s := range steps {
		s.Output = tensorOf(s.Result())
		for i, v := range s.Reads {
			s.Tensors[i] = tensorOf(v)
		}
	}
	return m, err
}

func (m *memory) borrow(outputs, inputs []ops.AnyTensor) {
	for i, t := range inputs {
		pointAll(m.inputs[i], rawmem.Bytes(t))
	}
	for i, t := range outputs {
		pointAll(m.outputs[i], rawmem.Bytes(t))
	}
}

func (m *memory) giveBack() {
	for _, lists := range [...][][]ops.AnyTensor{m.inputs, m.outputs} {
		for _, tensors := range lists {
			pointAll(tensors, nil)
		}
	}
}

func pointAll(tensors []ops.AnyTensor, data []byte) {
	for _, t := range tensors {
		rawmem.Point(t, data)
	}
}

func (m *memory) copyOut(outputs []ops.AnyTensor) {
	for i, t := range m.copied {
		if t != nil {
			copy(rawmem.Bytes(outputs[i]), rawmem.Bytes(t))
		}
	}
}

// block is a part of the arena, with the last step that reads it.
type block struct{ start, end, lastRead int }

// place gives each step's result, unless it is an output, the lowest free offset in an arena, so that
// the few that are alive stay in the caches. It also returns the arena's size, and the step that needs all of it.
func place(steps []*Step, outputs []*graph.Value) (offsets map[*graph.Value]int, size int, fullest *Step) {
	lastRead, isOutput := map[*graph.Value]int{}, map[*graph.Value]bool{}
	for i, s := range steps {
		for _, v := range s.Reads {
			lastRead[source(v)] = i
		}
	}
	for _, v := range outputs {
		isOutput[source(v)] = true
	}
	offsets = map[*graph.Value]int{}
	var alive []block // by their offsets
	for i, s := range steps {
		result := s.Result()
		if isOutput[result] {
			continue
		}
		b := block{end: intmath.RoundUp(int(result.Bytes()), kernel.CacheLine), lastRead: lastRead[result]}
		reused := slices.IndexFunc(s.overwritable(), func(v *graph.Value) bool {
			_, placed := offsets[v]
			return placed && lastRead[v] == i
		})
		if reused >= 0 {
			offsets[result] = offsets[s.overwritable()[reused]]
			at := slices.IndexFunc(alive, func(old block) bool { return old.start == offsets[result] })
			alive[at].lastRead = b.lastRead
			continue
		}
		alive = slices.DeleteFunc(alive, func(old block) bool { return old.lastRead < i })
		at := 0
		for ; at < len(alive) && b.end > alive[at].start; at++ {
			b.start, b.end = alive[at].end, alive[at].end+b.end-b.start
		}
		alive, offsets[result] = slices.Insert(alive, at, b), b.start
		if b.end > size {
			size, fullest = b.end, s
		}
	}
	return offsets, size, fullest
}

// overwritable lists the values in whose place the step can write its result.
func (s *Step) overwritable() (values []*graph.Value) {
	if _, elementwise := s.Nodes[0].Op.(*ops.Elemwise); elementwise {
		for _, v := range s.Reads {
			if isLike(v, s.Result()) {
				values = append(values, source(v))
			}
		}
	}
	return values
}
