package fast

import (
	"fmt"
	"slices"
	"sync"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/base/sealed"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

// Plan is an operator prepared for inputs of one type, shape and quantization.
// It keeps its own copy of the weights, and needs no closing. Calls from
// several goroutines take turns; give each its own Plan to run them at once.
type Plan struct {
	op      string
	inputs  []ops.Spec
	output  ops.Spec
	inPlace bool // the output may be an input of the same shape

	mu        sync.Mutex
	program   kernel.Program
	scratch   []byte
	arguments []ops.AnyTensor
	hasRun    bool
	log       *kernel.Log // of the last Run
}

// planner prepares a checked operator.
type planner func(op ops.Operator, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program

// planners has an entry from each operator's file.
var planners = map[string]planner{}

func register[Op ops.Operator](plan func(Op, []ops.Spec, ops.Spec, kernel.Config) kernel.Program) {
	var op Op
	planners[op.Name()] = func(op ops.Operator, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
		return plan(op.(Op), inputs, output, config)
	}
}

func init() { kernel.Prepare = prepare }

func prepare(op ops.Operator, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	if plan, ok := planners[op.Name()]; ok {
		return plan(op, inputs, output, config)
	}
	return byDefinition{op}
}

// NewPlan prepares op for inputs of the given kinds.
func NewPlan(op ops.Operator, options Options, inputs ...ops.Spec) (*Plan, error) {
	if sealed.Check(op) != nil {
		return nil, ops.Validate(op)
	}
	if err := options.Check(); err != nil {
		return nil, err
	}
	output, err := op.Output(inputs...)
	if err != nil {
		return nil, err
	}
	p := &Plan{op: op.Name(), output: cloneSpec(output), arguments: make([]ops.AnyTensor, len(inputs))}
	for _, input := range inputs {
		p.inputs = append(p.inputs, cloneSpec(input))
	}
	_, p.inPlace = op.(*ops.Elemwise)
	config := options.config()
	p.log = config.Log
	p.program = prepare(op, p.inputs, p.output, config)
	p.scratch = config.Scratch.Allocate()
	return p, nil
}

// Run plans op, runs it once and returns its output.
func Run(op ops.Operator, options Options, inputs ...ops.AnyTensor) (ops.AnyTensor, error) {
	if err := ops.Validate(op, inputs...); err != nil {
		return nil, err
	}
	plan, err := NewPlan(op, options, ops.Specs(inputs...)...)
	if err != nil {
		return nil, err
	}
	output, err := ops.New(plan.output)
	if err != nil {
		return nil, err
	}
	if err := plan.Run(output, inputs...); err != nil {
		return nil, err
	}
	return output, nil
}

// Output describes the tensor that Run fills. [ops.New] makes one.
func (p *Plan) Output() ops.Spec { return cloneSpec(p.output) }

// Run computes every element of output, and allocates nothing. The tensors
// must have the planned types and shapes; their Quantization is not read.
// Only an [ops.Gradient] whose padding dwarfs its tensors allocates, since it
// runs by its definition in package ref.
//
// The output may share no memory with an input, except that an [ops.Elemwise]
// may write over an input of the output's type and shape. After an error from
// the data, such as a division by zero, the output's values are unspecified.
func (p *Plan) Run(output ops.AnyTensor, inputs ...ops.AnyTensor) error {
	if p == nil || p.program == nil {
		return &ops.ParamError{Op: "fast", Field: "plan", Reason: "is nil or empty; make one with NewPlan"}
	}
	if len(inputs) != len(p.inputs) {
		return p.refuse("inputs", "number %d, but the plan has %d", len(inputs), len(p.inputs))
	}
	if err := p.match("output", output, p.output); err != nil {
		return err
	}
	written := rawmem.Bytes(output)
	for i, input := range inputs {
		if err := p.match("input", input, p.inputs[i]); err != nil {
			return err
		}
		read := rawmem.Bytes(input)
		same := &read[0] == &written[0] && len(read) == len(written) && p.inputs[i].DType == p.output.DType
		if rawmem.Overlap(read, written) && (!same || !p.inPlace) {
			return p.refuse("output", "shares memory with input %d; give it its own", i)
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	// The copy keeps the caller's argument list off the heap.
	copy(p.arguments, inputs)
	defer clear(p.arguments)
	p.hasRun, *p.log = true, kernel.Log{}
	return p.program.Run(output, p.arguments)
}

// Winograd reports whether the plan may use Winograd's algorithm, which spreads
// rounding over a tile: each error is then at most 2e-5 of the largest
// Σ|x·w| + |bias| in its output channel. [Direct] rules it out.
func (p *Plan) Winograd() bool { return p.info().Winograd }

// Workspace returns the bytes of scratch memory that the plan holds, besides
// its packed weights.
func (p *Plan) Workspace() int { return len(p.scratch) + p.info().Workspace }

// Kernels names the kernels that the last Run called, or before one, those planned.
// The names are for people to read, and may change.
func (p *Plan) Kernels() []string {
	var names []string
	for _, name := range p.info().Kernels {
		names = append(names, name.String())
	}
	return names
}

func (p *Plan) info() kernel.Info {
	p.mu.Lock()
	defer p.mu.Unlock()
	info := p.program.Info()
	if p.hasRun {
		info.Kernels = p.log.Names()
	}
	return info
}

func (p *Plan) match(field string, t ops.AnyTensor, want ops.Spec) error {
	if err := sealed.Check(t); err != nil {
		return p.refuse(field, "%v", err)
	}
	if err := t.Check(); err != nil {
		return p.refuse(field, "%v", err)
	}
	if got := t.Spec(); got.DType != want.DType || !slices.Equal(got.Shape, want.Shape) {
		return p.refuse(field, "is %v, but the plan is for %v", got, want)
	}
	return nil
}

func (p *Plan) refuse(field, format string, args ...any) error {
	return &ops.ParamError{Op: p.op, Field: field, Reason: fmt.Sprintf(format, args...)}
}

func cloneSpec(s ops.Spec) ops.Spec {
	q := s.Quantization
	return ops.Spec{
		DType: s.DType, Shape: slices.Clone(s.Shape),
		Quantization: ops.Quantization{Scale: slices.Clone(q.Scale), ZeroPoint: slices.Clone(q.ZeroPoint)},
	}
}
