package onnx

import (
	"cmp"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

// The field numbers of onnx.proto, by message.
const (
	modelVersion, modelGraph, modelOpset                                         = 1, 7, 8
	opsetDomain, opsetVersion                                                    = 1, 2
	graphNode, graphInitializer, graphInput, graphOutput, graphInfo, graphSparse = 1, 5, 11, 12, 13, 15
	nodeInput, nodeOutput, nodeOp, nodeAttribute, nodeDomain                     = 1, 2, 4, 5, 7
	attributeName, attributeFloat, attributeInt, attributeText, attributeTensor  = 1, 2, 3, 4, 5
	attributeGraph, attributeFloats, attributeInts, attributeGraphs              = 6, 7, 8, 11
	infoName, infoType, typeTensor, typeElement, typeShape, shapeDim, dimValue   = 1, 2, 1, 1, 2, 1, 1
	tensorDims, tensorElement, tensorName, tensorRaw                             = 1, 2, 8, 9
	tensorFloats, tensorInt32s, tensorInt64s, tensorDoubles                      = 4, 5, 7, 10
	tensorExternal, tensorLocation, pairKey, pairValue, sparseValues             = 13, 14, 1, 2, 1
	modelFunction, nodeOverload, attributeReference, dimName                     = 25, 8, 21, 2
	functionName, functionInput, functionOutput, functionNode                    = 1, 4, 5, 7
	functionOpset, functionDomain, functionDefault, functionOverload             = 9, 10, 11, 13
)

// maxRank is the most axes that we follow, which is what operators take.
const maxRank = 8

const (
	mostNodes = 1 << 17
	mostEnds  = 1 << 12 // a node's inputs times its outputs
)

// document is what we keep of a ModelProto.
type document struct {
	opset           int
	nodes           []*node
	initializers    []stored
	sparse          []string // the names of sparse initializers
	inputs, outputs []info
	declared        map[string]info
	functions       map[functionID]*function
}

type functionID struct{ domain, name, overload string }

// function is an operator that the model defines by other nodes, or a subgraph.
type function struct {
	opset           int
	inputs, outputs []string
	nodes           []*node
	defaults        map[string]attribute
}

type node struct {
	op, domain, overload string
	// An empty name is an optional one left out. The inputs end with the values that its subgraphs read.
	inputs, outputs []string
	attributes      map[string]attribute
}

func (n *node) function() functionID { return functionID{n.domain, n.op, n.overload} }

// attribute holds a single number as a list of one.
type attribute struct {
	ints   []int
	floats []float64
	text   string
	tensor *stored
	// reference, in a function's body, names the attribute of the call that this one stands for.
	reference string
	graphs    []*function
}

// The kinds of attribute.
const holdsIntegers, holdsFloats, holdsText, holdsTensor = "integers", "floats", "a string", "a tensor"

// kind is empty if the attribute has no data.
func (a attribute) kind() string {
	switch {
	case a.tensor != nil:
		return holdsTensor
	case a.text != "":
		return holdsText
	case a.floats != nil:
		return holdsFloats
	case a.ints != nil:
		return holdsIntegers
	}
	return ""
}

// info is a value's declared type. A dynamic dimension is 0 or less.
type info struct {
	name    string
	element element
	shape   ops.Shape
	batch   string // the name of the first dimension, if that is dynamic
}

func isStandard(domain string) bool { return domain == "" || domain == "ai.onnx" }

func parseModel(content []byte) (*document, error) {
	var p parser
	d := &document{declared: map[string]info{}, functions: map[functionID]*function{}}
	var hasVersion, hasGraph, hasOpset bool
	for e := range p.entries(content) {
		switch e.number {
		case modelVersion:
			hasVersion = e.kind == protowire.VarintType
		case modelGraph:
			hasGraph = true
			p.graph(d, e.bytes)
		case modelOpset:
			hasOpset = true
			d.opset = cmp.Or(p.opset(e.bytes), d.opset)
		case modelFunction:
			id, f := p.function(e.bytes)
			d.functions[id] = f
		}
	}
	// Operator sets came with version 3 of the format. They follow the graph.
	if !hasVersion || !hasGraph || !hasOpset && p.last(content, modelVersion).bits >= 3 {
		p.fail("it needs an ir_version, a graph and an opset_import")
	}
	if p.tooLarge {
		return nil, p.err
	} else if p.err != nil {
		return nil, fmt.Errorf("is truncated, or not an ONNX model: %w", cmp.Or(whereCut(content), p.err))
	}
	return d, nil
}

// opset returns the version of the standard operators, or 0 if the message is about others.
func (p *parser) opset(message []byte) int {
	if !isStandard(string(p.last(message, opsetDomain).bytes)) {
		return 0
	}
	return int(p.last(message, opsetVersion).bits)
}

func (p *parser) function(message []byte) (id functionID, f *function) {
	f = &function{defaults: map[string]attribute{}}
	for e := range p.entries(message) {
		switch e.number {
		case functionName:
			id.name = string(e.bytes)
		case functionDomain:
			id.domain = string(e.bytes)
		case functionOverload:
			id.overload = string(e.bytes)
		case functionInput:
			f.inputs = append(f.inputs, string(e.bytes))
		case functionOutput:
			f.outputs = append(f.outputs, string(e.bytes))
		case functionNode:
			f.nodes = append(f.nodes, p.node(e.bytes))
		case functionOpset:
			f.opset = cmp.Or(p.opset(e.bytes), f.opset)
		case functionDefault:
			name, a := p.attribute(e.bytes)
			f.defaults[name] = a
		}
	}
	return id, f
}

func (p *parser) graph(d *document, message []byte) {
	for e := range p.entries(message) {
		switch e.number {
		case graphNode:
			d.nodes = append(d.nodes, p.node(e.bytes))
		case graphInitializer:
			t := p.stored(e.bytes)
			if t.name == "" {
				p.fail("an initializer has no name")
			}
			d.initializers = append(d.initializers, t)
		case graphSparse:
			d.sparse = append(d.sparse, p.stored(p.last(e.bytes, sparseValues).bytes).name)
		case graphInput:
			d.inputs = append(d.inputs, p.info(e.bytes))
		case graphOutput, graphInfo:
			declared := p.info(e.bytes)
			d.declared[declared.name] = declared
			if e.number == graphOutput {
				d.outputs = append(d.outputs, declared)
			}
		}
	}
}

// subgraph returns a branch or a loop's body as a function of the outer values that it reads.
func (p *parser) subgraph(message []byte) *function {
	d, f, known := &document{declared: map[string]info{}}, &function{}, map[string]bool{"": true}
	p.depth++
	if p.depth > mostNested {
		p.exceed("has subgraphs nested more than %d deep", mostNested)
	}
	p.graph(d, message)
	p.depth--
	for _, t := range d.initializers {
		attributes := map[string]attribute{"value": {tensor: &t}}
		f.nodes = append(f.nodes, &node{op: "Constant", outputs: []string{t.name}, attributes: attributes})
	}
	f.nodes = append(f.nodes, d.nodes...)
	for _, input := range d.inputs {
		known[input.name] = true
	}
	for _, name := range d.sparse {
		known[name] = true
	}
	var read []string
	for _, n := range f.nodes {
		read = append(read, n.inputs...)
		for _, name := range n.outputs {
			known[name] = true
		}
	}
	for _, output := range d.outputs {
		f.outputs = append(f.outputs, output.name)
	}
	for _, name := range append(read, f.outputs...) {
		if !known[name] {
			f.inputs, known[name] = append(f.inputs, name), true
		}
	}
	return f
}

func (p *parser) node(message []byte) *node {
	n := &node{attributes: map[string]attribute{}}
	p.nodes++
	if p.nodes > mostNodes {
		p.exceed("has more than %s nodes, which is the most that are read", words.Count(mostNodes))
	}
	var outer []string
	for e := range p.entries(message) {
		switch e.number {
		case nodeInput:
			n.inputs = append(n.inputs, string(e.bytes))
		case nodeOutput:
			n.outputs = append(n.outputs, string(e.bytes))
		case nodeOp:
			n.op = string(e.bytes)
		case nodeDomain:
			n.domain = string(e.bytes)
		case nodeOverload:
			n.overload = string(e.bytes)
		case nodeAttribute:
			name, a := p.attribute(e.bytes)
			n.attributes[name] = a
			for _, body := range a.graphs {
				outer = append(outer, body.inputs...)
			}
		}
	}
	n.inputs = append(n.inputs, outer...)
	if n.op == "" || len(n.outputs) == 0 {
		p.fail("a node has no operator or no output")
	} else if max(len(n.inputs), 1) > mostEnds/len(n.outputs) {
		p.exceed("has the node %q with %d inputs and %d outputs; their product may be %d at most",
			n.outputs[0], len(n.inputs), len(n.outputs), mostEnds)
	}
	n.modernize()
	return n
}

func (p *parser) attribute(message []byte) (name string, a attribute) {
	for e := range p.entries(message) {
		switch e.number {
		case attributeName:
			name = string(e.bytes)
		case attributeFloat, attributeFloats:
			for bits := range p.numbers(e, protowire.Fixed32Type) {
				a.floats = append(a.floats, float32From(bits))
			}
		case attributeInt, attributeInts:
			a.ints = p.appendInts(a.ints, e)
		case attributeText:
			a.text = string(e.bytes)
		case attributeTensor:
			a.tensor = new(p.stored(e.bytes))
		case attributeGraph, attributeGraphs:
			a.graphs = append(a.graphs, p.subgraph(e.bytes))
		case attributeReference:
			a.reference = string(e.bytes)
		}
	}
	return name, a
}

func (p *parser) info(message []byte) info {
	tensor := p.last(p.last(message, infoType).bytes, typeTensor).bytes
	v := info{name: string(p.last(message, infoName).bytes), element: element(p.last(tensor, typeElement).bits)}
	if v.name == "" {
		p.fail("a value has no name")
	}
	if shape := p.last(tensor, typeShape); shape.number != 0 {
		v.shape = ops.Shape{}
		for dim := range p.entries(shape.bytes) {
			if dim.number != shapeDim {
				continue
			}
			if len(v.shape) == 0 {
				v.batch = string(p.last(dim.bytes, dimName).bytes)
			}
			v.shape = append(v.shape, int(int64(p.last(dim.bytes, dimValue).bits)))
		}
	}
	return v
}
