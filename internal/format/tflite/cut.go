package tflite

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
)

// blameCut names the first node that has lost a tensor to a cut, but not its own name. Converters
// write the nodes and their names after the weights, so most cuts leave none, and that is said instead.
func blameCut(content []byte, cut error) error {
	file := newFlatbuffer(content)
	at, _ := file.follow(0).vector(modelSubgraphs, 4)
	main := file.follow(at)
	names := map[int]string{} // of the tensors that are left
	for i, entry := range main.tables(graphTensors) {
		name := entry.string(tensorName)
		entry.ints(tensorShape)
		if file.takeError() == nil {
			names[i] = name
		}
	}
	isLost := func(i int) bool {
		_, left := names[i]
		return i >= 0 && !left
	}
	for _, entry := range main.tables(graphOperators) {
		inputs, outputs := entry.ints(operatorInputs), entry.ints(operatorOutputs)
		named := len(outputs) > 0 && names[outputs[0]] != ""
		if file.takeError() == nil && named && slices.ContainsFunc(inputs, isLost) {
			return fmt.Errorf("the node %s has lost an input: %w", words.Quote(names[outputs[0]]), cut)
		}
	}
	return fmt.Errorf("%w; no node can be named from what is left", cut)
}
