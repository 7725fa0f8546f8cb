package plan

import (
	"runtime"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/elemwise"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// Step is one pass of the threads over an output.
type Step struct {
	// Nodes are a node of the optimized graph, and any elementwise ones that finish its output.
	Nodes []*graph.Node
	// Reads are the values that come from outside the step: first the inputs of its program.
	Reads []*graph.Value

	// Tensors hold Reads, and Inputs are the first of them. Their data and Output's last only until the next step.
	Tensors, Inputs []ops.AnyTensor
	Output          ops.AnyTensor

	program kernel.Program
}

// Result is the value that the step writes.
func (s *Step) Result() *graph.Value { return s.Nodes[len(s.Nodes)-1].Output }

// Op names the step's operators, as in "conv+add".
func (s *Step) Op() string {
	var names []string
	for _, n := range s.Nodes {
		name := n.Op.Name()
		if op, ok := n.Op.(*ops.Elemwise); ok {
			name = op.Mode.String()
		}
		names = append(names, name)
	}
	return strings.Join(names, "+")
}

// Info describes the step's program.
func (s *Step) Info() kernel.Info { return s.program.Info() }

// builder prepares steps.
type builder struct {
	config  kernel.Config
	options Options
	steps   []*Step
	garbage float64 // the bytes of weights decoded since the last collection
}

func (b *builder) compute(op ops.Operator, inputs ...ops.AnyTensor) (ops.AnyTensor, error) {
	return fast.Run(op, b.options.Fast, inputs...)
}

func (b *builder) constant(v *graph.Value) (ops.AnyTensor, error) {
	// Once packed, decoded weights are garbage. Go would let that grow as large as all the packed ones.
	const leastWorthCollecting, collections = 8 << 20, 12
	if b.garbage > max(leastWorthCollecting, b.config.SharedBytes/collections) {
		runtime.GC()
		b.garbage = 0
	}
	b.garbage += v.Bytes()
	return graph.Evaluator{Run: b.compute, Limits: b.options.Limits}.Data(v)
}

// add makes one step of a chain if its first program takes on the rest, and otherwise one of each node.
func (b *builder) add(c chain, room room) error {
	first := c[0]
	s := &Step{Nodes: c[:1], Reads: slices.Clone(first.Inputs)}
	b.steps = append(b.steps, s)
	config := b.config
	if slices.ContainsFunc(first.Operands()[len(first.Inputs):], isVarying) {
		s.Reads = first.Operands()
		s.program = &replanned{first, b.compute}
	} else {
		op, err := first.Bind(b.constant)
		if err != nil {
			return first.Named(err)
		}
		var others []*graph.Value
		if len(c) > 1 {
			config.Epilogue, others = s.epilogue(c, b.config)
		}
		s.program = kernel.Prepare(op, first.InputSpecs(), first.Output.Spec, config)
		if err := room.check(first, float64(config.Scratch.Size())); err != nil {
			return err
		}
		if config.Epilogue.IsTaken() {
			s.Nodes, s.Reads = c, append(s.Reads, others...)
		}
	}
	s.Tensors = make([]ops.AnyTensor, len(s.Reads))
	s.Inputs = s.Tensors
	if len(s.Nodes) > 1 {
		s.Inputs = s.Tensors[:len(first.Inputs)]
	}
	for _, n := range c[len(s.Nodes):] {
		if err := b.add(chain{n}, room); err != nil {
			return err
		}
	}
	return nil
}

func isVarying(v *graph.Value) bool { return !v.IsConstant() }

// epilogue returns the work of a chain's later nodes, and the values that they read from outside it.
func (s *Step) epilogue(c chain, config kernel.Config) (*kernel.Epilogue, []*graph.Value) {
	// link is one node. Each of its operands is the output so far, or else one of the step's Tensors.
	type link struct {
		row      elemwise.Row
		operands [2]int
	}
	const own = -1
	var links []link
	var others []*graph.Value
	for i, n := range c[1:] {
		l := link{elemwise.NewRow(n.Op.(*ops.Elemwise), n.InputSpecs(), config), [2]int{own, own}}
		for j, v := range n.Inputs {
			if source(v) != c[i].Output {
				l.operands[j], others = len(s.Reads)+len(others), append(others, v)
			}
		}
		links = append(links, l)
	}
	apply := func(start, end int) {
		y := rawmem.Bytes(s.Output)[start:end]
		for _, l := range links {
			operands := [2][]byte{y, y}
			for j, tensor := range l.operands {
				if tensor != own {
					operands[j] = rawmem.Bytes(s.Tensors[tensor])[start:end]
				}
			}
			l.row(y, operands[0], operands[1])
		}
	}
	return &kernel.Epilogue{Of: c[0].Output.Spec, Apply: apply}, others
}

// replanned is the program of a node whose weights depend on the input. It packs
// them on every run, and is the only one that allocates. Its inputs are the node's operands.
type replanned struct {
	node    *graph.Node
	compute func(ops.Operator, ...ops.AnyTensor) (ops.AnyTensor, error)
}

func (*replanned) Info() kernel.Info { return kernel.Info{} }

func (r *replanned) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	given := map[*graph.Value]ops.AnyTensor{}
	for i, v := range r.node.Operands() {
		given[v] = inputs[i]
	}
	result, err := graph.Evaluator{Run: r.compute, Given: given}.Data(r.node.Output)
	if err == nil {
		copy(rawmem.Bytes(output), rawmem.Bytes(result))
	}
	return err
}
