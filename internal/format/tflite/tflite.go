// Package tflite translates the main graph of a TensorFlow Lite model into a graph of our own operators.
package tflite

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
)

// Read translates a model. Its constants refer to content, which must stay
// valid and unchanged for as long as they are used.
func Read(content []byte, options model.Options) (*graph.Graph, error) {
	if len(content) < 8 || string(content[4:8]) != "TFL3" {
		return nil, errors.New(`not a TFLite model: bytes 4 to 7 must be "TFL3"`)
	}
	r := &reader{
		file: newFlatbuffer(content), graph: &graph.Graph{Format: "TFLite"}, limits: options.Limits,
		batched: map[*graph.Value]batching{}, replaced: map[*graph.Layer]bool{},
	}
	err := r.read(options)
	if errors.Is(err, errCut) && !r.listed {
		err = blameCut(content, err)
	}
	if err != nil {
		return nil, fmt.Errorf("TFLite model: %w", err)
	}
	return r.graph, nil
}

// reader holds what the translations of all nodes share.
type reader struct {
	file    *flatbuffer
	graph   *graph.Graph
	limits  limit.Limits
	tensors []*tensor
	listed  bool // all tensors were read, so that an error can name its node
	resized bool // an input was given another shape than the stored one

	batched  map[*graph.Value]batching // by the output of a SPACE_TO_BATCH_ND
	replaced map[*graph.Layer]bool     // the parts of dilated convolutions
}

func (r *reader) read(options model.Options) error {
	root := r.file.follow(0)
	at, graphs := root.vector(modelSubgraphs, 4)
	if len(graphs) == 0 {
		return cmp.Or(r.file.err, errors.New("it has no graph"))
	}
	main := r.file.follow(at)
	if r.file.err != nil {
		return r.file.err
	}
	buffers := readBuffers(root)
	if err := r.readTensors(main, buffers); err != nil {
		return err
	}
	r.listed = true
	nodes, err := r.readNodes(root, main)
	if err != nil {
		return err
	}
	inputs, err := r.pick(main.ints(graphInputs), false)
	if err != nil {
		return fmt.Errorf("the graph's inputs: %w", err)
	}
	outputs, err := r.pick(main.ints(graphOutputs), false)
	if err != nil {
		return fmt.Errorf("the graph's outputs: %w", err)
	}
	root.bytes(modelDescription, 1) // unused, but a cut may fall there
	for _, b := range buffers {
		r.file.err = cmp.Or(r.file.err, b.cut)
	}
	if err := cmp.Or(r.file.err, r.addInputs(inputs, options)); err != nil {
		return err
	}
	return r.translate(nodes, outputs)
}

func readBuffers(root table) (buffers []buffer) {
	for _, b := range root.tables(modelBuffers) {
		data := b.bytes(bufferData, 1)
		// Large models keep their data after the flatbuffer. Offsets 0 and 1 mean none.
		if offset := b.scalar(bufferOffset, 8, 0); offset != 0 && offset != 1 {
			data = root.file.span(offset, b.scalar(bufferSize, 8, 0))
		}
		// A cut is reported later, by the name of what needs the data.
		buffers = append(buffers, buffer{data, root.file.takeError()})
	}
	return buffers
}

// readTensors adds its index to the name of a tensor that has none of its own.
func (r *reader) readTensors(main table, buffers []buffer) error {
	taken := map[string]bool{"": true}
	for i, entry := range main.tables(graphTensors) {
		t, err := readTensor(entry, buffers)
		for taken[t.name] && r.file.spend(int64(len(t.name))) {
			t.name += fmt.Sprintf("#%d", i)
		}
		if err != nil && t.name == "" {
			return fmt.Errorf("tensor %d: %w", i, err)
		} else if err != nil {
			return fmt.Errorf("%v: %w", t, err)
		}
		taken[t.name] = true
		r.tensors = append(r.tensors, t)
	}
	return r.file.err
}

// pick looks up tensors. If they are optional, index −1 gives nil.
func (r *reader) pick(indices []int, optional bool) ([]*tensor, error) {
	picked := make([]*tensor, len(indices))
	for i, index := range indices {
		if index >= 0 && index < len(r.tensors) {
			picked[i] = r.tensors[index]
		} else if !optional || index != -1 {
			return nil, fmt.Errorf("there is no tensor %d among the %d", index, len(r.tensors))
		}
	}
	return picked, nil
}

func (r *reader) readNodes(root, main table) (nodes []*node, err error) {
	var kinds []node
	for _, code := range root.tables(modelOperatorCodes) {
		// Old files have only the 8-bit code, which new ones cap at 127.
		kind := node{reader: r, op: builtinName(max(code.int8(codeDeprecated), code.int32(codeBuiltin)))}
		kind.rule = rules[kind.op]
		if name := code.string(codeCustom); kind.op == "CUSTOM" && name != "" {
			kind.op = name
		}
		kinds = append(kinds, kind)
	}
	for i, entry := range main.tables(graphOperators) {
		code := entry.int32(operatorCode)
		if code < 0 || code >= len(kinds) {
			return nil, fmt.Errorf("operator %d uses code %d, but there are %d", i, code, len(kinds))
		}
		n := kinds[code]
		n.index = i
		if err := n.read(entry); err != nil {
			return nil, fmt.Errorf("%v: %w", &n, err)
		}
		nodes = append(nodes, &n)
	}
	return nodes, r.file.err
}

func (r *reader) addInputs(inputs []*tensor, options model.Options) error {
	for i, t := range inputs {
		if t.live || t.written {
			return fmt.Errorf("the input %q already has a source: it is listed twice, or an operator writes it", t.name)
		}
		v := graph.Input(t.name, t.Spec)
		switch shape := options.ShapeOf(i, t.name); {
		case shape != nil:
			if t.sized && len(shape) != len(t.Shape) || len(shape) > maxRank || isEmpty(shape) {
				return fmt.Errorf("the input %q cannot be %v: it must keep its number of axes, each of length 1 or more",
					t.name, shape)
			}
			v.Shape = slices.Clone(shape)
			r.resized = r.resized || !slices.Equal(shape, t.Shape)
		case !t.sized:
			v.Shape, v.Err = nil, errors.New(model.DynamicInput(t.name))
		}
		if err := r.limits.CheckShape(v.Shape); err != nil {
			return fmt.Errorf("the input %q: %w", t.name, err)
		}
		v.Err, t.live = cmp.Or(t.typeErr, v.Err), true
		t.assign(v)
		r.graph.Inputs = append(r.graph.Inputs, v)
	}
	return options.CheckNames(r.graph)
}

func isEmpty(shape ops.Shape) bool { return len(shape) > 0 && slices.Min(shape) < 1 }

func (r *reader) translate(nodes []*node, outputs []*tensor) error {
	for _, t := range r.tensors {
		if !t.live && !t.written {
			t.load()
		}
	}
	for _, n := range nodes {
		for _, t := range n.inputs {
			if t != nil && t.value == nil {
				return fmt.Errorf("%v reads %v before it is written: the graph is cyclic or out of order", n, t)
			}
		}
		n.add()
		if r.file.err != nil {
			return fmt.Errorf("%v: %w", n, r.file.err)
		}
	}
	for _, t := range outputs {
		r.graph.Outputs = append(r.graph.Outputs, t.value)
	}
	r.dropReplaced()
	return nil
}
