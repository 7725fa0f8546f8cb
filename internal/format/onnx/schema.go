package onnx

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"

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
)

// maxRank is the most axes that we follow, which is what operators take.
const maxRank = 8

type graph struct {
	opset           int
	nodes           []*node
	initializers    []stored
	sparse          []string // the names of sparse initializers
	inputs, outputs []info
	declared        map[string]info
}

type node struct {
	op, domain      string
	inputs, outputs []string // an empty name is an optional one left out
	attributes      map[string]attribute
	subgraph        bool
}

// attribute holds a single number as a list of one.
type attribute struct {
	ints   []int
	floats []float64
	text   string
	tensor *stored
}

// info is a value's declared type. A dynamic dimension is 0 or less.
type info struct {
	name    string
	element element
	shape   ops.Shape
}

func isStandard(domain string) bool { return domain == "" || domain == "ai.onnx" }

func parseModel(content []byte) (*graph, error) {
	var p parser
	g := &graph{declared: map[string]info{}}
	var hasVersion, hasGraph, hasOpset bool
	for e := range p.entries(content) {
		switch e.number {
		case modelVersion:
			hasVersion = e.kind == protowire.VarintType
		case modelGraph:
			hasGraph = true
			p.graph(g, e.bytes)
		case modelOpset:
			hasOpset = true
			if isStandard(string(p.last(e.bytes, opsetDomain).bytes)) {
				g.opset = int(p.last(e.bytes, opsetVersion).bits)
			}
		}
	}
	// Operator sets came with version 3 of the format. They follow the graph.
	if !hasVersion || !hasGraph || !hasOpset && p.last(content, modelVersion).bits >= 3 {
		p.fail("it needs an ir_version, a graph and an opset_import")
	}
	if p.err != nil {
		return nil, fmt.Errorf("is truncated, or not an ONNX model: %w", p.err)
	}
	return g, nil
}

func (p *parser) graph(g *graph, message []byte) {
	for e := range p.entries(message) {
		switch e.number {
		case graphNode:
			g.nodes = append(g.nodes, p.node(e.bytes))
		case graphInitializer:
			t := p.stored(e.bytes)
			if t.name == "" {
				p.fail("an initializer has no name")
			}
			g.initializers = append(g.initializers, t)
		case graphSparse:
			g.sparse = append(g.sparse, p.stored(p.last(e.bytes, sparseValues).bytes).name)
		case graphInput:
			g.inputs = append(g.inputs, p.info(e.bytes))
		case graphOutput, graphInfo:
			declared := p.info(e.bytes)
			g.declared[declared.name] = declared
			if e.number == graphOutput {
				g.outputs = append(g.outputs, declared)
			}
		}
	}
}

func (p *parser) node(message []byte) *node {
	n := &node{attributes: map[string]attribute{}}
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
		case nodeAttribute:
			p.attribute(n, e.bytes)
		}
	}
	if n.op == "" || len(n.outputs) == 0 {
		p.fail("a node has no operator or no output")
	}
	n.modernize()
	return n
}

func (p *parser) attribute(n *node, message []byte) {
	var name string
	var a attribute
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
			n.subgraph = true
		}
	}
	n.attributes[name] = a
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
			if dim.number == shapeDim {
				v.shape = append(v.shape, int(int64(p.last(dim.bytes, dimValue).bits)))
			}
		}
	}
	return v
}
