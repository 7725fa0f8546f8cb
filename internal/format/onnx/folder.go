package onnx

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
)

const testModel = "model.onnx"

// Test is one data set of an ONNX test folder.
type Test struct {
	Where   string
	Given   map[*graph.Value]ops.AnyTensor // the data of the inputs
	Outputs []Output
	Skip    string // the test is sound, but needs something that is not read
	Err     error  // names the file
}

// Output is a value with what it should be.
type Output struct {
	*graph.Value
	Want   ops.Spec
	Expect ops.AnyTensor // nil if Want has no elements
}

// Tolerance returns the error that ONNX's own test runner allows an expected
// float. Tests rely on it: some hold outputs of only four digits.
func (o Output) Tolerance(want float64) float64 {
	switch {
	case !o.Want.DType.IsFloat() || math.IsInf(want, 0) || math.IsNaN(want):
		return 0
	case o.Stored == halfNames[bfloatElement]:
		return 1e-7 + 0x1p-6*math.Abs(want)
	}
	return 1e-7 + 1e-3*math.Abs(want)
}

// dataSets returns the test_data_set_N folders in dir.
func dataSets(dir string) (sets []string) {
	entries, _ := os.ReadDir(dir) // what cannot be listed is no test folder
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), "test_data_set_") {
			sets = append(sets, filepath.Join(dir, e.Name()))
		}
	}
	return sets
}

// IsTestFolder reports whether dir holds a model.onnx and data sets for it.
func IsTestFolder(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, testModel))
	return err == nil && len(dataSets(dir)) > 0
}

// ReadTests reads a folder laid out as ONNX's backend tests are: a model.onnx,
// and test_data_set_N folders of input_N.pb and output_N.pb.
func ReadTests(dir string, limits limit.Limits) []Test {
	path := filepath.Join(dir, testModel)
	content, err := os.ReadFile(path)
	var d *document
	if err == nil {
		d, err = parseModel(content)
	}
	if err != nil {
		return []Test{{Where: dir, Err: files.Named(path, err)}}
	}
	var tests []Test
	for _, set := range dataSets(dir) {
		t, err := d.test(set, limits)
		if _, unread := errors.AsType[refusal](err); unread {
			t.Skip, err = err.Error(), nil
		}
		t.Where, t.Err = set, files.Named(set, err)
		tests = append(tests, t)
	}
	return tests
}

// readTensors reads the files that hold the inputs or the outputs of a data set.
func readTensors(set, kind string, declared []info) (tensors []stored, err error) {
	for i, v := range declared {
		if v.element == 0 {
			return nil, refusal{fmt.Errorf("%q is no tensor", v.name)}
		}
		name := fmt.Sprintf("%s_%d.pb", kind, i)
		content, err := os.ReadFile(filepath.Join(set, name))
		if err != nil {
			return nil, files.Named(name, err)
		}
		var p parser
		t := p.stored(content)
		if p.err != nil {
			return nil, files.Named(name, p.err)
		}
		t.name = v.name
		tensors = append(tensors, t)
	}
	return tensors, nil
}

// test reads one data set. Tests give weights and settings as inputs, so all but the first become
// constants. That one does too, if the model cannot be translated otherwise.
func (d *document) test(set string, limits limit.Limits) (t Test, err error) {
	if len(d.outputs) == 0 {
		return t, errors.New("its model has no output")
	}
	inputs, err := readTensors(set, "input", slices.DeleteFunc(slices.Clone(d.inputs), func(input info) bool {
		return slices.ContainsFunc(d.initializers, func(t stored) bool { return t.name == input.name })
	}))
	if err != nil {
		return t, err
	}
	dir := filepath.Dir(set)
	g, err := d.bound(inputs, min(1, len(inputs)), dir, limits)
	if err != nil {
		g, err = d.bound(inputs, 0, dir, limits)
	}
	if err != nil {
		return t, err
	}
	t.Given = map[value]ops.AnyTensor{}
	for i, v := range g.Inputs {
		if t.Given[v], err = inputs[i].decode(dir, limits); err != nil {
			return t, err
		}
	}
	outputs, err := readTensors(set, "output", d.outputs)
	for i, expected := range outputs {
		output := Output{Value: g.Outputs[i], Want: expected.spec()}
		if !slices.Contains(expected.shape, 0) {
			if output.Expect, err = expected.decode(dir, limits); err != nil {
				return t, err
			}
		}
		t.Outputs = append(t.Outputs, output)
	}
	return t, err
}

// bound translates the model with only the first few tensors as its inputs, and the rest as constants.
// It fails unless every node is translated.
func (d *document) bound(tensors []stored, inputs int, dir string, limits limit.Limits) (*graph.Graph, error) {
	bound := *d
	bound.inputs, bound.initializers = nil, slices.Concat(d.initializers, tensors[inputs:])
	for _, t := range tensors[:inputs] {
		bound.inputs = append(bound.inputs, t.info)
	}
	r := bound.newReader(dir, model.Options{Limits: limits})
	if err := r.read(); err != nil {
		return nil, err
	}
	g := r.graph
	for _, v := range slices.Concat(g.Inputs, g.Outputs) {
		if v.Err != nil {
			return nil, v.Err
		}
	}
	return g, r.firstOpaque
}
