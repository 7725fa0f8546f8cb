// Package feed fits the tensors and pictures that a user names to a model's inputs.
package feed

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/format/modelfile"
	"github.com/opexplorer/opexplorer/internal/format/tensorio"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
)

// Sources is what a user has given for a model's inputs.
type Sources struct {
	// Texts has a tensor as tensorio.Load takes it, or NAME=TENSOR for each of several, or an .npz keyed by name.
	Texts []string
	// Mean and Std turn each value x into (x − Mean)/Std. Each is empty, or has one number, or one for each channel.
	Mean, Std []float32
	// Remark, if set, hears of all that was done to make a tensor fit.
	Remark func(string)
	// Picture, if set, sees each picture as it was read, before it is made to fit the input of a name.
	Picture func(input string, picture ops.AnyTensor, layout ops.Layout)
}

// Open reads a model and the tensors for its inputs, whose shapes replace the file's unless options give some.
func Open(path string, options model.Options, sources Sources) (*graph.Graph, []ops.AnyTensor, error) {
	g, err := modelfile.Open(path, options)
	if err != nil {
		return nil, nil, err
	}
	texts, err := sources.assign(g.Inputs)
	if err != nil {
		return nil, nil, files.Named(path, err)
	}
	tensors, shapes := make([]ops.AnyTensor, len(g.Inputs)), map[string]ops.Shape{}
	for i, v := range g.Inputs {
		hint := catalog.Hint{Name: v.Name, Layout: LayoutOf(v, g.Format), Spec: v.Spec, Remark: sources.Remark}
		t, err := tensorio.Load(texts[i], hint, options.Limits)
		if err == nil {
			t, err = sources.Fit(t, v, hint.About("the input "+v.Label()), options.Limits)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("the input %s: %w", v.Label(), err)
		}
		shape := t.Spec().Shape
		if v.Err != nil || !slices.Equal(shape, v.Shape) {
			if v.Err == nil && (len(shape) != len(v.Shape) || options.ShapeOf(i, v.Name) != nil) {
				return nil, nil, fmt.Errorf("the input %s is %v, but the model needs %v", v.Label(), shape, v.Shape)
			}
			shapes[v.Name] = shape
		}
		tensors[i] = t
	}
	if len(shapes) > 0 {
		g, err = reopen(path, options, g, shapes)
	}
	return g, tensors, err
}

// reopen reads a model again, for inputs of other shapes.
func reopen(path string, options model.Options, old *graph.Graph, shapes map[string]ops.Shape) (*graph.Graph, error) {
	given := maps.Clone(shapes)
	maps.Copy(given, options.InputShapes)
	options.InputShapes = given
	g, err := modelfile.Open(path, options)
	if err != nil {
		return nil, err
	}
	misfit := graph.CheckRunnable(g.Inputs, g.Outputs)
	if misfit == nil || graph.CheckRunnable(old.Inputs, old.Outputs) != nil {
		return g, nil
	}
	v := old.Inputs[slices.IndexFunc(old.Inputs, func(v *graph.Value) bool { return shapes[v.Name] != nil })]
	return nil, fmt.Errorf("the input %s is %v, but the model needs %v: %w", v.Label(), shapes[v.Name], v.Shape, misfit)
}

// assign returns the text for each input.
func (s Sources) assign(inputs []*graph.Value) ([]string, error) {
	texts := make([]string, len(inputs))
	var names []string
	for _, v := range inputs {
		names = append(names, v.Name)
	}
	var archive string
	for _, text := range s.Texts {
		i := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(text, name+"=") })
		name, _, named := strings.Cut(text, "=")
		switch {
		case i >= 0:
			text = text[len(names[i])+1:]
		case named && !tensorio.Exists(text):
			return nil, fmt.Errorf("has no input %s; %s", words.Quote(name), words.Suggest(name, names))
		case len(inputs) == 1:
			i = 0
		case archive == "" && strings.EqualFold(filepath.Ext(text), ".npz"):
			archive = text
			continue
		default:
			return nil, fmt.Errorf("has %s (%s); give each as --input NAME=FILE, or all in one .npz under their names",
				words.Plural(len(names), "input"), strings.Join(names, ", "))
		}
		if texts[i] != "" {
			return nil, fmt.Errorf("takes one tensor for its input %s, and was given two", words.Quote(names[i]))
		}
		texts[i] = text
	}
	for i, v := range inputs {
		switch {
		case texts[i] != "":
		case archive != "":
			texts[i] = archive + ":" + v.Name
		case v.Err != nil:
			return nil, fmt.Errorf("needs its input %s; give it with --input FILE", v.Label())
		default:
			return nil, fmt.Errorf("needs its input %s, of %v; give it with --input FILE, or --input %v to make one up",
				v.Label(), v.Spec, v.Shape)
		}
	}
	return texts, nil
}

// LayoutOf guesses where a value has its colours: on the axis that is short enough, or else as its format usually has.
func LayoutOf(v *graph.Value, format string) ops.Layout {
	const mostColours = 4
	last := format == "TFLite"
	if s := v.Shape; v.Err == nil && len(s) == 4 && (s[1] <= mostColours) != (s[3] <= mostColours) {
		last = s[3] <= mostColours
	}
	if last {
		return ops.NHWC
	}
	return ops.NCHW
}
