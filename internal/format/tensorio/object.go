package tensorio

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/opexplorer/opexplorer/internal/base/jsonobject"
	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/ops"
)

var tensorKeys = []string{"dtype", "shape", "data", "fill", "seed", "density", "file", "scale", "zero_point"}

// Decoder reads tensors as case files hold them.
type Decoder struct {
	Dir    string // where the files that a tensor names are looked for
	Limits limit.Limits

	inFile bool // the tensor is itself a file's content, and may name no other
}

// Tensor decodes an object, nested lists, or a string as Load takes it. The
// hint's name seeds a random fill.
func (d Decoder) Tensor(text []byte, hint Hint) (ops.AnyTensor, error) {
	return filled(d.Unfilled(text, hint))
}

// Unfilled is Tensor, except that a shape or a fill gives a [catalog.Unfilled].
func (d Decoder) Unfilled(text []byte, hint Hint) (ops.AnyTensor, error) {
	var spelled string
	if json.Unmarshal(text, &spelled) == nil {
		if inDir := filepath.Join(d.Dir, spelled); !filepath.IsAbs(spelled) && Exists(inDir) {
			spelled = inDir
		}
		return LoadUnfilled(spelled, hint, d.Limits)
	}
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return ParseText(text, hint, d.Limits)
	}
	o, err := jsonobject.Parse(jsonobject.QuoteBareFloats(text), tensorKeys...)
	if err != nil {
		return nil, err
	}
	var spec ops.Spec
	dtype := "float32"
	if err := cmp.Or(
		o.Get("dtype", &dtype, "a name such as float32"),
		o.Get("shape", &spec.Shape, "a list of whole numbers"),
		jsonobject.OneOrList(o, "scale", &spec.Quantization.Scale, "a float32 or a list of them"),
		jsonobject.OneOrList(o, "zero_point", &spec.Quantization.ZeroPoint, "a whole number or a list of them"),
	); err != nil {
		return nil, err
	}
	if spec.DType, err = catalog.ParseDType(dtype); err != nil {
		return nil, err
	}
	sources := count([]string{"data", "fill", "file"}, func(key string) bool { return o[key] != nil })
	switch {
	case sources != 1:
		return nil, fmt.Errorf("has %d of data, fill and file; it needs exactly one", sources)
	case o["file"] != nil && d.inFile:
		return nil, errors.New("names another file; a tensor's own file must hold its data")
	case o["file"] != nil:
		return d.fromFile(o, spec, hint)
	case o["shape"] == nil:
		return nil, errors.New("has no shape; [] is a scalar")
	}
	if err := d.Limits.CheckShape(spec.Shape); err != nil {
		return nil, err
	}
	if o["data"] != nil {
		return fromJSONList(spec, o["data"])
	}
	rule, err := fillRule(o, hint)
	if err != nil {
		return nil, err
	}
	return catalog.Defer(spec, rule, false)
}

func fillRule(o jsonobject.Object, hint Hint) (fill.Rule, error) {
	var kind string
	var seed int64
	var density float64
	if err := cmp.Or(
		o.Get("fill", &kind, "ones, ramp or random"), o.Get("seed", &seed, "a whole number"),
		o.Get("density", &density, "a number"),
	); err != nil {
		return nil, err
	}
	noise := fill.NewNoise(seed, hint.Name)
	switch {
	case kind != "ones" && kind != "ramp" && kind != "random":
		return nil, fmt.Errorf("fill %s must be ones, ramp or random", words.Quote(kind))
	case kind != "random" && (o["seed"] != nil || o["density"] != nil):
		return nil, fmt.Errorf("seed and density are only for fill random, not %s", kind)
	case kind == "ones":
		return fill.Ones, nil
	case kind == "ramp":
		return fill.Ramp, nil
	case density < 0 || density > 1:
		return nil, fmt.Errorf("density %v must be between 0 and 1", density)
	case o["density"] != nil:
		return noise.Mask(density), nil
	case hint.Role == catalog.Mask:
		return noise.Mask(0.5), nil
	}
	return noise.Random, nil
}

// fromFile reads a tensor from a file. A dtype or shape beside it converts or reshapes it.
func (d Decoder) fromFile(o jsonobject.Object, spec ops.Spec, hint Hint) (ops.AnyTensor, error) {
	var path string
	if err := o.Get("file", &path, "a path"); err != nil {
		return nil, err
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(d.Dir, filepath.FromSlash(path))
	}
	t, err := ReadFile(path, hint, d.Limits)
	if err != nil {
		return nil, err
	}
	if o["shape"] == nil {
		spec.Shape = t.Spec().Shape
	}
	t = catalog.Relabel(t, spec.Shape, spec.Quantization)
	if t.Check() != nil {
		return nil, fmt.Errorf("%s: %w", path, t.Check())
	}
	if o["dtype"] == nil {
		return t, nil
	}
	return catalog.Convert(t, spec.DType)
}
