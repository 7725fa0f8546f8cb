package onnx

import (
	"maps"
	"slices"
	"strings"
)

// signature is what a node may and must have, in any operator set. With it a
// setting that is missing, or under a name that is not read, never passes for its default.
type signature struct {
	// attributes lists all that are known. A name with an f: or an s: holds floats
	// or a string, and one with a ?: has differed between sets. The others hold integers.
	attributes string
	needs      []need
}

// need is a setting without a default: an attribute, or else the input at a
// position. Position 0 stands for a setting that is never an input.
type need struct {
	name     string
	position int
}

const windowAttributes = "s:auto_pad dilations kernel_shape pads strides "

// signatures has the operators whose attributes decide a shape, a field or a case.
var signatures = map[string]signature{
	"Conv":          {windowAttributes + "group", nil},
	"ConvInteger":   {windowAttributes + "group", nil},
	"ConvTranspose": {windowAttributes + "group output_padding output_shape", nil},
	"QLinearConv": {windowAttributes + "group", []need{
		{"x_scale", 1}, {"x_zero_point", 2}, {"w_scale", 4}, {"w_zero_point", 5}, {"y_scale", 6}, {"y_zero_point", 7},
	}},
	"MaxPool":           {windowAttributes + "ceil_mode storage_order", []need{{"kernel_shape", 0}}},
	"AveragePool":       {windowAttributes + "ceil_mode count_include_pad", []need{{"kernel_shape", 0}}},
	"GlobalMaxPool":     {},
	"GlobalAveragePool": {},
	"Pad":               {"s:mode pads f:value", []need{{"pads", 1}}},
	"Upsample":          {"s:mode f:scales f:height_scale f:width_scale", nil},
	"Resize": {"antialias axes s:coordinate_transformation_mode f:cubic_coeff_a exclude_outside " +
		"f:extrapolation_value s:keep_aspect_ratio_policy s:mode s:nearest_mode", nil},
	"DepthToSpace": {"blocksize s:mode", []need{{"blocksize", 0}}},
	"SpaceToDepth": {"blocksize", []need{{"blocksize", 0}}},
	"Cast":         {"?:to saturate s:round_mode", []need{{"to", 0}}},
	"Clip":         {"f:min f:max", nil},
	"LeakyRelu":    {"f:alpha", nil},
	"Concat":       {"axis", nil},
	"Flatten":      {"axis", nil},
	"Gather":       {"axis", []need{{"indices", 1}}},
	"Gemm":         {"f:alpha f:beta broadcast transA transB", nil},
	"Reshape":      {"allowzero shape", []need{{"shape", 1}}},
	"Slice":        {"axes starts ends", []need{{"starts", 1}, {"ends", 2}}},
	"Split":        {"axis num_outputs split", nil},
	"Squeeze":      {"axes", nil},
	"Unsqueeze":    {"axes", []need{{"axes", 1}}},
	"Transpose":    {"perm", nil},
}

// checkSignature refuses a node that could not be read rightly.
func (c *call) checkSignature() error {
	s, ok := signatures[c.op]
	if !ok {
		return nil
	}
	// consumed_inputs was a hint on memory in the first sets.
	known := strings.Fields(s.attributes + " consumed_inputs")
	for _, name := range slices.Sorted(maps.Keys(c.attributes)) {
		i := slices.IndexFunc(known, func(entry string) bool { return entry[strings.Index(entry, ":")+1:] == name })
		if i < 0 {
			return c.errorf("has the attribute %q, which is not known", name)
		}
		kind := strings.TrimSuffix(known[i], name)
		if want, fits := c.attributes[name].holds(kind); !fits {
			return c.errorf("has the attribute %q of the wrong type; it must hold %s", name, want)
		}
	}
	for _, n := range s.needs {
		_, given := c.attributes[n.name]
		if !given && (n.position == 0 || c.input(n.position) == nil) {
			return c.errorf("lacks its %s, for which there is no default", n.name)
		}
	}
	return nil
}

// holds reports whether an attribute has no data of another kind. One without
// any is a zero that its writer left out.
func (a attribute) holds(kind string) (name string, ok bool) {
	ints, floats, text := a.ints != nil, a.floats != nil, a.text != ""
	switch kind {
	case "f:":
		return "floats", !ints && !text && a.tensor == nil
	case "s:":
		return "a string", !ints && !floats && a.tensor == nil
	case "?:":
		return "an integer or a string", !floats && a.tensor == nil
	}
	return "integers", !floats && !text && a.tensor == nil
}
