// Package codegen spells a case as a command line, a case file, or a program
// that computes the same output.
package codegen

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/ops"
)

// mostInline is the most elements of a tensor that code spells out.
const mostInline = 256

// Format is one way to spell a case.
type Format struct {
	Name, Extension string
	write           func(*source) (string, error)
}

// The formats.
var (
	Command    = Format{"Command", ".sh", command}
	CaseFile   = Format{"Case file", ".json", caseFile}
	PyTorch    = Format{"PyTorch", ".py", pyTorch.program}
	TensorFlow = Format{"TensorFlow", ".py", tensorFlow.program}
	Go         = Format{"Go", ".go", goProgram}
)

// Formats lists every format.
var Formats = []Format{Command, CaseFile, PyTorch, TensorFlow, Go}

// Code is a case in some format.
type Code struct {
	Text  string
	Files []File // what Text loads from the working directory
}

// File is a tensor too large to spell out, and the name of its .npy file.
type File struct {
	Name   string
	Tensor ops.AnyTensor
}

// Generate spells a valid case. The names of its files start with stem.
// An error says why the format cannot give the case's output.
func (f Format) Generate(c ops.Case, stem string) (Code, error) {
	s := &source{Case: c, stem: strings.Map(portable, stem)}
	tensors := catalog.TensorsOf(c)
	for _, name := range catalog.Of(c).Tensors {
		if t := tensors[name]; t != nil {
			s.tensors = append(s.tensors, named{name, t})
		}
	}
	text, err := f.write(s)
	if err != nil {
		return Code{}, err
	}
	return Code{text, s.files}, nil
}

// portable keeps the characters that no shell, language or flag parser minds.
func portable(r rune) rune {
	if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
		return r
	}
	return '_'
}

// source is a case being spelled.
type source struct {
	ops.Case
	tensors []named
	stem    string
	files   []File
}

type named struct {
	name string
	ops.AnyTensor
}

// variable is what a program calls the tensor.
func (t named) variable() string {
	if short, ok := map[string]string{"input": "x", "kernel": "w"}[t.name]; ok {
		return short
	}
	return t.name
}

// file gives t a file if it is too large to spell out.
func (s *source) file(t named) (name string, large bool) {
	if t.Spec().Shape.Len() <= mostInline {
		return "", false
	}
	name = s.stem + "_" + t.name + ".npy"
	s.files = append(s.files, File{name, t.AnyTensor})
	return name, true
}

// filesNote is a comment that names the files, if there are any.
func (s *source) filesNote(comment string) (note string) {
	if len(s.files) > 0 {
		note = comment + " Large tensors are read from the working directory. Saving this code\n" +
			comment + " in the explorer writes them beside it:\n"
	}
	for _, f := range s.files {
		note += fmt.Sprintf("%s   %s (%v)\n", comment, f.Name, f.Tensor.Spec())
	}
	return note
}

// caseFile holds all of its data, so that it stands alone.
func caseFile(s *source) (string, error) { return string(casefile.Encode(s.Case)) + "\n", nil }

// number is the shortest text of an element; a bool is 0 or 1. The floats that
// are no numbers are NaN, +Inf and -Inf.
func number(t ops.AnyTensor, offset int) string {
	if dtype := t.Spec().DType; dtype.IsFloat() {
		return strconv.FormatFloat(t.Float(offset), 'g', -1, 8*dtype.Size())
	}
	return strconv.FormatInt(t.Int(offset), 10)
}

// nested spells a tensor as lists of lists. comma parts the items of an axis.
func nested(shape ops.Shape, element func(offset int) string, comma func(axis int) string) string {
	strides := shape.Strides()
	var list func(axis, offset int) string
	list = func(axis, offset int) string {
		if axis == len(shape) {
			return element(offset)
		}
		items := make([]string, shape[axis])
		for i := range items {
			items[i] = list(axis+1, offset+i*strides[axis])
		}
		return "[" + strings.Join(items, comma(axis)) + "]"
	}
	return list(0, 0)
}

// commas lists values with commas between them.
func commas[T any](values ...T) string {
	items := make([]string, len(values))
	for i, v := range values {
		items[i] = fmt.Sprint(v)
	}
	return strings.Join(items, ", ")
}
