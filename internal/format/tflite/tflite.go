// Package tflite reads the main graph of a TensorFlow Lite model.
package tflite

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/opexplorer/opexplorer/internal/graph/model"
)

// Read lists a model's layers. Their cases refer to content, which must stay
// valid and unchanged for as long as they are used.
func Read(content []byte, options model.Options) (*model.Model, error) {
	if len(content) < 8 || string(content[4:8]) != "TFL3" {
		return nil, errors.New(`not a TFLite model: bytes 4 to 7 must be "TFL3"`)
	}
	file := newFlatbuffer(content)
	m, err := readModel(file.follow(0), options)
	if file.err != nil {
		err = file.err // whatever else went wrong followed from it
	}
	if err != nil {
		return nil, fmt.Errorf("TFLite model: %w", err)
	}
	return m, nil
}

func readModel(root table, options model.Options) (*model.Model, error) {
	root.bytes(modelDescription, 1) // unused, but a cut may fall there
	graphs := root.tables(modelSubgraphs)
	if len(graphs) == 0 {
		return nil, errors.New("it has no graph")
	}
	tensors, err := readTensors(graphs[0], readBuffers(root))
	if err != nil {
		return nil, err
	}
	m := &model.Model{Format: "TFLite"}
	inputs, err := pick(tensors, graphs[0].ints(graphInputs), false)
	if err != nil {
		return nil, fmt.Errorf("the graph's inputs: %w", err)
	}
	if m.Inputs, err = shapeInputs(inputs, options); err != nil {
		return nil, err
	}
	nodes, err := readNodes(root, graphs[0], tensors)
	if err != nil {
		return nil, err
	}
	for i, n := range nodes {
		for _, t := range n.inputs {
			if t != nil && t.pending {
				return nil, fmt.Errorf("operator %d (%s) reads %q before it is written: the graph is cyclic or out of order",
					i, n.op, t.Name)
			}
		}
		for _, t := range n.outputs {
			t.pending = false
		}
		n.limits = options.Limits
		if len(n.outputs) > 0 && len(n.activations()) > 0 {
			m.Layers = append(m.Layers, n.layer())
		} else {
			n.fold()
		}
	}
	return m, nil
}

func readBuffers(root table) (buffers [][]byte) {
	for _, b := range root.tables(modelBuffers) {
		data := b.bytes(bufferData, 1)
		// Large models keep their data after the flatbuffer. Offsets 0 and 1 mean none.
		if offset := b.scalar(bufferOffset, 8, 0); offset != 0 && offset != 1 {
			data = root.file.span(offset, b.scalar(bufferSize, 8, 0))
		}
		buffers = append(buffers, data)
	}
	return buffers
}

// readTensors adds its index to the name of a tensor that has none of its own.
func readTensors(graph table, buffers [][]byte) (tensors []*tensor, err error) {
	taken := map[string]bool{"": true}
	for i, entry := range graph.tables(graphTensors) {
		t, err := readTensor(entry, buffers)
		if err != nil {
			return nil, err
		}
		for taken[t.Name] && graph.file.spend(int64(len(t.Name))) {
			t.Name += fmt.Sprintf("#%d", i)
		}
		taken[t.Name] = true
		tensors = append(tensors, t)
	}
	return tensors, nil
}

// pick looks up tensors. If they are optional, index −1 gives nil.
func pick(tensors []*tensor, indices []int, optional bool) ([]*tensor, error) {
	picked := make([]*tensor, len(indices))
	for i, index := range indices {
		if index >= 0 && index < len(tensors) {
			picked[i] = tensors[index]
		} else if !optional || index != -1 {
			return nil, fmt.Errorf("there is no tensor %d among the %d", index, len(tensors))
		}
	}
	return picked, nil
}

func shapeInputs(inputs []*tensor, options model.Options) (values []model.Value, err error) {
	var names []string
	for i, t := range inputs {
		if t.live {
			return nil, fmt.Errorf("the input %q is listed twice", t.Name)
		}
		t.live = true
		if shape := options.ShapeOf(i, t.Name); shape != nil {
			if t.stored != nil && len(shape) != len(t.stored) || len(shape) > maxRank || isEmpty(shape) {
				return nil, fmt.Errorf("the input %q cannot be %v: it must keep its number of axes, each of length 1 or more",
					t.Name, shape)
			}
			t.Shape = slices.Clone(shape)
		}
		if err := options.Limits.CheckShape(t.Shape); err != nil {
			return nil, fmt.Errorf("the input %q: %w", t.Name, err)
		}
		if t.Shape == nil && t.why == "" {
			t.why = model.DynamicInput(t.Name)
		}
		values, names = append(values, t.Value), append(names, t.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(options.InputShapes)) {
		if name != "" && !slices.Contains(names, name) {
			return nil, fmt.Errorf("there is no input %q; the inputs are %q", name, names)
		}
	}
	return values, nil
}

func readNodes(root, graph table, tensors []*tensor) (nodes []*node, err error) {
	var kinds []node
	for _, code := range root.tables(modelOperatorCodes) {
		// Old files have only the 8-bit code, which new ones cap at 127.
		kind := node{op: builtinName(max(code.int8(codeDeprecated), code.int32(codeBuiltin)))}
		kind.rule = rules[kind.op]
		if name := code.string(codeCustom); kind.op == "CUSTOM" && name != "" {
			kind.op = name
		}
		kinds = append(kinds, kind)
	}
	for i, entry := range graph.tables(graphOperators) {
		code := entry.int32(operatorCode)
		if code < 0 || code >= len(kinds) {
			return nil, fmt.Errorf("operator %d uses code %d, but there are %d", i, code, len(kinds))
		}
		n := kinds[code]
		n.options = entry.table(operatorOptions)
		if got := entry.int8(operatorOptionsType); got == 0 || got != optionsTypes[n.op] {
			n.options.slots = nil // Those of another type count as absent.
		}
		if n.inputs, err = pick(tensors, entry.ints(operatorInputs), true); err == nil {
			n.outputs, err = pick(tensors, entry.ints(operatorOutputs), false)
		}
		if err != nil {
			return nil, fmt.Errorf("operator %d (%s): %w", i, n.op, err)
		}
		for _, t := range n.outputs {
			if t.pending || t.live {
				return nil, fmt.Errorf("operator %d (%s) writes %q, which already has a source: the graph is cyclic or damaged",
					i, n.op, t.Name)
			}
			t.pending, t.data = true, nil
		}
		nodes = append(nodes, &n)
	}
	return nodes, nil
}
