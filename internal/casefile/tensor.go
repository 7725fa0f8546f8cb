package casefile

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/opexplorer/opexplorer/internal/catalog"
	"github.com/opexplorer/opexplorer/internal/fill"
	"github.com/opexplorer/opexplorer/internal/tensorio"
	"github.com/opexplorer/opexplorer/internal/words"
	"github.com/opexplorer/opexplorer/ops"
)

var tensorKeys = []string{"dtype", "shape", "data", "fill", "seed", "density", "file", "scale", "zero_point"}

// Tensor decodes one tensor. Its name seeds a random fill.
func (d Decoder) Tensor(name string, text []byte) (ops.AnyTensor, error) {
	o, err := parseObject(quoteBareFloats(text), tensorKeys...)
	if err != nil {
		return nil, err
	}
	var spec ops.Spec
	dtype := "float32"
	if err := cmp.Or(
		o.get("dtype", &dtype, "a name such as float32"),
		o.get("shape", &spec.Shape, "a list of whole numbers"),
		oneOrList(o, "scale", &spec.Quantization.Scale, "a float32 or a list of them"),
		oneOrList(o, "zero_point", &spec.Quantization.ZeroPoint, "a whole number or a list of them"),
	); err != nil {
		return nil, err
	}
	if spec.DType, err = catalog.ParseDType(dtype); err != nil {
		return nil, err
	}
	sources := 0
	for _, key := range []string{"data", "fill", "file"} {
		if o[key] != nil {
			sources++
		}
	}
	switch {
	case sources != 1:
		return nil, fmt.Errorf("has %d of data, fill and file; it needs exactly one", sources)
	case o["file"] != nil:
		return d.fromFile(o, spec)
	case o["shape"] == nil:
		return nil, errors.New("has no shape; [] is a scalar")
	}
	if err := d.Limits.CheckShape(spec.Shape); err != nil {
		return nil, err
	}
	if o["data"] != nil {
		return tensorio.FromJSONList(spec, o["data"])
	}
	rule, err := fillRule(o, name)
	if err != nil {
		return nil, err
	}
	return fill.New(spec, rule)
}

func fillRule(o object, name string) (fill.Rule, error) {
	var kind string
	var seed int64
	var density float64
	if err := cmp.Or(
		o.get("fill", &kind, "ones, ramp or random"), o.get("seed", &seed, "a whole number"), o.get("density", &density, "a number"),
	); err != nil {
		return nil, err
	}
	noise := fill.NewNoise(seed, name)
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
	case name == "mask":
		return noise.Mask(0.5), nil
	}
	return noise.Random, nil
}

// fromFile reads a tensor from a file. A dtype or shape beside it converts or reshapes it.
func (d Decoder) fromFile(o object, spec ops.Spec) (ops.AnyTensor, error) {
	var path string
	if err := o.get("file", &path, "a path"); err != nil {
		return nil, err
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(d.Dir, filepath.FromSlash(path))
	}
	t, err := tensorio.ReadFile(path, d.Limits)
	if err != nil {
		return nil, err
	}
	if o["shape"] == nil {
		spec.Shape = t.Spec().Shape
	}
	if t = t.Reshape(spec.Shape, spec.Quantization); t.Check() != nil {
		return nil, fmt.Errorf("%s: %w", path, t.Check())
	}
	if o["dtype"] == nil {
		return t, nil
	}
	return fill.Convert(t, spec.DType)
}
