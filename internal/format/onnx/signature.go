package onnx

import (
	"maps"
	"slices"
	"strings"
)

// checkSignature refuses a node that could not be read rightly. So a setting that
// is missing, or under a name that is not read, never passes for its default.
func (c *call) checkSignature(op operator) error {
	if op.attributes == "" {
		return nil
	}
	known := strings.Fields(op.attributes + noAttributes)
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
	for _, n := range op.needs {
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
