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
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
)

const testModel = "model.onnx"

// Tolerance returns the error that ONNX's own test runner allows an expected
// float. Tests rely on it: some hold outputs of only four digits.
func Tolerance(want float64) float64 {
	if math.IsInf(want, 0) || math.IsNaN(want) {
		return 0
	}
	return 1e-7 + 1e-3*math.Abs(want)
}

// Test is one data set of an ONNX test folder: a case with its Expect, or why it is none.
type Test struct {
	Where string
	Case  ops.Case
	Skip  string // the test is sound, but no operator of ours
	Err   error  // names the file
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

// ReadTests reads a folder laid out as ONNX's backend tests are: a model.onnx
// of one node, and test_data_set_N folders of input_N.pb and output_N.pb.
func ReadTests(dir string, limits limit.Limits) []Test {
	path := filepath.Join(dir, testModel)
	content, err := os.ReadFile(path)
	var g *graph
	if err == nil {
		g, err = parseModel(content)
	}
	if err != nil {
		return []Test{{Where: dir, Err: files.Named(path, err)}}
	}
	var tests []Test
	for _, set := range dataSets(dir) {
		t := Test{Where: set}
		t.Case, t.Skip, err = g.test(set, limits)
		t.Err = files.Named(set, err)
		tests = append(tests, t)
	}
	return tests
}

func readStored(set, kind string, i int) (stored, error) {
	name := fmt.Sprintf("%s_%d.pb", kind, i)
	content, err := os.ReadFile(filepath.Join(set, name))
	if err != nil {
		return stored{}, files.Named(name, err)
	}
	var p parser
	t := p.stored(content)
	return t, files.Named(name, p.err)
}

// skipReason says why a test's tensor cannot be part of a case, or nothing.
func skipReason(t stored) string {
	switch err := t.element.check(t.name); {
	case err != nil:
		return err.Error()
	case t.element == float16Element || t.element == bfloatElement:
		return fmt.Sprintf("%q has half precision, and cases are computed in float32", t.name)
	case !isStatic(t.shape):
		return fmt.Sprintf("%q has shape %v; cases take up to %d axes, none empty", t.name, t.shape, maxRank)
	}
	return ""
}

// test reads one data set. The node's first input stays an input of the model,
// and the others become constants.
func (g *graph) test(set string, limits limit.Limits) (c ops.Case, skip string, err error) {
	if len(g.nodes) != 1 || len(g.outputs) != 1 {
		return c, fmt.Sprintf("it has %d nodes and %d outputs; a case has one of each", len(g.nodes), len(g.outputs)), nil
	}
	bound, dir := *g, filepath.Dir(set)
	bound.inputs, bound.initializers = nil, slices.Clone(g.initializers)
	var first stored
	for i, input := range slices.DeleteFunc(slices.Clone(g.inputs), func(input info) bool {
		return slices.ContainsFunc(g.initializers, func(t stored) bool { return t.name == input.name })
	}) {
		if input.element == 0 {
			return c, fmt.Sprintf("%q is no tensor", input.name), nil
		}
		t, err := readStored(set, "input", i)
		t.name = input.name
		if err != nil {
			return c, "", err
		}
		if skip := skipReason(t); skip != "" {
			return c, skip, nil
		}
		if t.name == at(g.nodes[0].inputs, 0) {
			first, bound.inputs = t, []info{t.info}
		} else {
			bound.initializers = append(bound.initializers, t)
		}
	}
	m, err := bound.read(dir, model.Options{Limits: limits})
	switch {
	case err != nil:
		return c, "", err
	case len(m.Layers) == 0:
		return c, "its output is a constant", nil
	case m.Layers[0].Case == nil:
		return c, m.Layers[0].NoCase, nil
	}
	c, err = m.Layers[0].Case(func(model.Value) (ops.AnyTensor, error) { return first.decode(dir, limits) })
	if refusal, ok := errors.AsType[*ops.ParamError](err); ok {
		return c, refusal.Error(), nil
	} else if err != nil {
		return c, "", err
	}
	output, err := readStored(set, "output", 0)
	if err == nil {
		c.Expect, err = output.decode(dir, limits)
	}
	if err == nil && len(c.Inputs[0].Spec().Shape) > len(first.shape) {
		c.Expect = asImage(c.Expect, ops.Quantization{})
	}
	c.Name = ""
	return c, "", err
}
