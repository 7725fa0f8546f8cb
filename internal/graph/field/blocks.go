package field

import (
	"cmp"
	"slices"
	"strings"
)

// block runs a module as the well-known class of the same name does, if it has that class's children.
// Residual is that of the book Dive into Deep Learning, and the others are torchvision's.
func (t *translator) block(m *module) (recognized bool) {
	switch class := strings.TrimPrefix(m.class, "_"); {
	case (class == "BasicBlock" || class == "Bottleneck") && m.has("conv1", "bn1", "conv2", "bn2") &&
		m.hasOnly("conv1", "bn1", "conv2", "bn2", "conv3", "bn3", "relu", "downsample", "shortcut"):
		x := t.mark()
		t.run(m.child("conv1"), m.child("bn1"))
		t.step(m, "relu")
		t.run(m.child("conv2"), m.child("bn2"))
		if m.has("conv3") {
			t.step(m, "relu")
			t.run(m.child("conv3"), m.child("bn3"))
		}
		t.addSkip(m, x, cmp.Or(m.child("downsample"), m.child("shortcut")))
		t.step(m, "relu")
	case class == "Residual" && m.has("conv1", "bn1", "conv2", "bn2") &&
		m.hasOnly("conv1", "bn1", "conv2", "bn2", "conv3"):
		x := t.mark()
		t.run(m.child("conv1"), m.child("bn1"))
		t.step(m, "relu")
		t.run(m.child("conv2"), m.child("bn2"))
		t.addSkip(m, x, m.child("conv3"))
		t.step(m, "relu")
	case class == "ResBottleneckBlock" && m.has("f") && m.hasOnly("f", "proj", "activation"):
		x := t.mark()
		t.run(m.child("f").children...)
		t.addSkip(m, x, m.child("proj"))
		t.run(m.child("activation"))
	case slices.Contains([]string{"InvertedResidual", "MBConv", "FusedMBConv"}, class) &&
		m.hasOnly("conv", "block", "layers", "stochastic_depth"):
		x, first := t.mark(), len(t.Layers)
		t.run(m.children...)
		strided := slices.ContainsFunc(t.Layers[first:], func(l Layer) bool { return l.Stride[0] > 1 })
		if t.err == nil && !strided && t.b.find(x).channels == t.b.find("").channels {
			t.step(m, add, x)
		}
	case class == "SqueezeExcitation" && m.hasJust("avgpool", "fc1", "fc2", "activation", "scale_activation"):
		x := t.mark()
		t.run(m.child("avgpool"), m.child("fc1"), m.child("activation"), m.child("fc2"), m.child("scale_activation"))
		t.step(m, multiply, x)
	case class == "Fire" && m.hasJust("squeeze", "squeeze_activation",
		"expand1x1", "expand1x1_activation", "expand3x3", "expand3x3_activation"):
		t.run(m.child("squeeze"), m.child("squeeze_activation"))
		x := t.mark()
		t.run(m.child("expand1x1"), m.child("expand1x1_activation"))
		narrow := t.mark()
		t.from = x
		t.run(m.child("expand3x3"), m.child("expand3x3_activation"))
		t.step(m, concat, narrow)
	case class == "DenseBlock" &&
		!slices.ContainsFunc(m.children, func(c *module) bool { return c.class != "_DenseLayer" }):
		for _, layer := range m.children {
			x := t.mark()
			t.run(layer.children...)
			t.step(layer, concat, x)
		}
	default:
		return false
	}
	return true
}

// addSkip adds the output named x to the last one, after passing it through a projection if there is one.
func (t *translator) addSkip(m *module, x string, projection *module) {
	if projection != nil && (len(projection.children) > 0 || projection.class != "Sequential") {
		x, t.from = t.mark(), x
		t.run(projection)
	}
	t.step(m, add, x)
}

// hasOnly reports whether every child has one of these names.
func (m *module) hasOnly(names ...string) bool {
	return !slices.ContainsFunc(m.children, func(c *module) bool { return !slices.Contains(names, c.name) })
}

func (m *module) hasJust(names ...string) bool { return m.has(names...) && m.hasOnly(names...) }
