package backward

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/rows"
	"github.com/opexplorer/opexplorer/ops"
)

// value is a tensor that a step reads or writes. Values of several shapes may share one memory.
type value struct {
	ops.Spec
	memory *[]byte
}

func (v value) reshaped(shape ...int) value {
	v.Shape = shape
	return v
}

// step is one program of a chain, with its inputs and then its output.
type step struct {
	kernel.Program
	prepare func(kernel.Config) kernel.Program
	values  []value
	tensors []ops.AnyTensor // point to the values' memory while the step runs
}

// chain is a [kernel.Program] that runs steps one after another.
type chain struct {
	dtype  ops.DType
	inputs [][]byte // during a Run
	output *[]byte
	steps  []*step
}

// newChain also returns its inputs, of which the last has the type of every result.
func newChain(inputs []ops.Spec) (*chain, []value) {
	c := &chain{dtype: inputs[len(inputs)-1].DType, inputs: make([][]byte, len(inputs))}
	values := make([]value, len(inputs))
	for i, spec := range inputs {
		values[i] = value{spec, &c.inputs[i]}
	}
	return c, values
}

// add appends a step, and returns its output.
func (c *chain) add(shape ops.Shape, prepare func(kernel.Config) kernel.Program, inputs ...value) value {
	output := value{ops.Spec{DType: c.dtype, Shape: shape}, new([]byte)}
	c.steps = append(c.steps, &step{prepare: prepare, values: append(slices.Clone(inputs), output)})
	return output
}

// apply appends a forward operator.
func (c *chain) apply(op ops.Operator, inputs ...value) value {
	var specs []ops.Spec
	for _, input := range inputs {
		specs = append(specs, input.Spec)
	}
	output, err := op.Output(specs...)
	if err != nil {
		panic(err) // Its shapes follow from those of a checked gradient.
	}
	prepare := func(config kernel.Config) kernel.Program { return kernel.Prepare(op, specs, output, config) }
	return c.add(output.Shape, prepare, inputs...)
}

// finish prepares the steps. They share their scratch memory, and the one that makes result writes the output.
func (c *chain) finish(result value, config kernel.Config) kernel.Program {
	if len(c.steps) == 0 || c.steps[len(c.steps)-1].output().memory != result.memory {
		result = c.apply(&ops.Transpose{}, result.reshaped(result.Shape.Len())) // a copy
	}
	c.output = result.memory
	var preparations []func()
	for _, s := range c.steps {
		if output := s.output(); output.memory != c.output {
			kernel.Reserve(config.Scratch, output.memory, output.Shape.Len()*c.dtype.Size())
		}
		for _, v := range s.values {
			s.tensors = append(s.tensors, rawmem.Placeholder(v.Spec))
		}
		preparations = append(preparations, func() { s.Program, s.prepare = s.prepare(config), nil })
	}
	config.Scratch.Share(preparations...)
	return c
}

func (s *step) output() value { return s.values[len(s.values)-1] }

func (s *step) run() error {
	for i, v := range s.values {
		rawmem.Point(s.tensors[i], *v.memory)
	}
	last := len(s.tensors) - 1
	err := s.Run(s.tensors[last], s.tensors[:last])
	for _, t := range s.tensors {
		rawmem.Point(t, nil)
	}
	return err
}

// Run implements [kernel.Program].
func (c *chain) Run(output ops.AnyTensor, inputs []ops.AnyTensor) (err error) {
	for i, input := range inputs {
		c.inputs[i] = rawmem.Bytes(input)
	}
	*c.output = rawmem.Bytes(output)
	for _, s := range c.steps {
		if err == nil {
			err = s.run()
		}
	}
	clear(c.inputs)
	*c.output = nil
	return err
}

// Info implements [kernel.Program].
func (c *chain) Info() (info kernel.Info) {
	for _, s := range c.steps {
		info.Include(s.Info())
	}
	return info
}

// loop is a program in plain Go. Its pass finds all inputs of a Run here.
type loop struct {
	rows.Program
	inputs []ops.AnyTensor
}

// Run implements [kernel.Program].
func (l *loop) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	l.inputs = inputs
	return l.Program.Run(output, inputs)
}

// looped appends a loop, which is planned for float32 or for float64.
func (c *chain) looped(
	name kernel.Name, shape ops.Shape, single, double func(*loop) rows.Work, inputs ...value,
) value {
	plan := single
	if c.dtype == ops.Float64 {
		plan = double
	}
	return c.add(shape, func(config kernel.Config) kernel.Program {
		l := &loop{Program: rows.Program{Config: config}}
		l.Pass = l.Named(name, l.Spread(plan(l)))
		return l
	}, inputs...)
}

// constant returns a value whose elements are given by offset.
func (c *chain) constant(shape ops.Shape, element func(offset int) float64) value {
	spec := ops.Spec{DType: c.dtype, Shape: shape}
	memory := rawmem.Aligned[byte](shape.Len() * c.dtype.Size())
	t := rawmem.Over(spec, memory)
	for offset := range shape.Len() {
		t.SetFloat(offset, element(offset))
	}
	return value{spec, &memory}
}

func (c *chain) scalar(x float64) value { return c.constant(nil, func(int) float64 { return x }) }

func (c *chain) mode(mode ops.ElemwiseMode, operands ...value) value {
	return c.apply(&ops.Elemwise{Mode: mode}, operands...)
}

// permuted copies nothing if only axes of one cell change places.
func (c *chain) permuted(v value, order ...int) value {
	if slices.IsSorted(slices.DeleteFunc(slices.Clone(order), func(axis int) bool { return v.Shape[axis] == 1 })) {
		return v.reshaped(dims.Pick(v.Shape, order)...)
	}
	return c.apply(&ops.Transpose{Order: order}, v)
}

// summedTo sums the axes along which a shape would be repeated to give v's, one run of neighbours at a time.
func (c *chain) summedTo(v value, shape ops.Shape) value {
	aligned := slices.Concat(dims.Ones(len(v.Shape)-len(shape)), shape)
	var run []int
	for axis := len(aligned) - 1; axis >= 0; axis-- {
		if aligned[axis] != v.Shape[axis] {
			run = append(run, axis)
		}
		if run != nil && (axis == 0 || aligned[axis-1] > 1) {
			v, run = c.apply(&ops.Reduce{Mode: ops.ReduceSum, Axes: run, KeepDims: true}, v), nil
		}
	}
	return v.reshaped(shape...)
}
