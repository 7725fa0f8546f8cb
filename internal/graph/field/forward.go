package field

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/ops"
)

// errMisfit is in the errors that another guess may mend.
var errMisfit = errors.New("the input has another size, or forward does something that is not printed")

// translator does in a stack what a model's forward is taken to do. After an error it does nothing.
type translator struct {
	Stack
	guess
	b   *stackBuilder
	err error
	// from is the name of what the next layer reads, unless that is the last output.
	from string
	// The classes that were taken for well-known ones, and those that were run in the order of printing.
	recognized, unrecognized []string
}

func translate(root *module, g guess, channels int) (*translator, error) {
	t := &translator{Stack: Stack{Name: root.class, Input: g.size, Channels: channels}, guess: g}
	t.b, t.err = newStackBuilder(g.size, channels)
	if g.pools != noPools && g.pools != beforeDense {
		t.runWithPools(root)
	} else {
		t.run(root)
	}
	if t.recognized != nil {
		t.assume("A printout does not show skip connections. Those of %s are taken from the well-known class "+
			"of that name.", strings.Join(t.recognized, " and of "))
	}
	if t.unrecognized != nil {
		t.assume("A printout does not show forward. The modules of %s are taken to run once each, in the order printed; "+
			"any other pooling, skip connection or reuse there would change the fields.", strings.Join(t.unrecognized, ", "))
	}
	return t, t.err
}

func (t *translator) assume(format string, args ...any) {
	t.Assumed = appendNew(t.Assumed, fmt.Sprintf(format, args...))
}

func appendNew(list []string, text string) []string {
	if slices.Contains(list, text) {
		return list
	}
	return append(list, text)
}

// add appends a layer that stands for a module, or for a step of its forward.
func (t *translator) add(l Layer, m *module) {
	if t.err != nil {
		return
	}
	l.From, t.from = t.from, ""
	if l.Path == "" {
		l.Path = strings.TrimPrefix(m.path+"."+string(l.Op), ".")
	}
	if err := t.b.add(l); errors.Is(err, errTooLong) {
		t.err = errTooLong
	} else if err != nil {
		t.err = fmt.Errorf("from an input of %v, %v fails %w; %w", t.size, m, err, errMisfit)
	}
	t.Layers = append(t.Layers, l)
}

// step appends a layer without settings, or a join.
func (t *translator) step(m *module, op Op, with ...string) {
	l := newDraft(op).Layer
	l.With = strings.Join(with, "+")
	t.add(l, m)
}

// mark returns a name for what the next layer reads.
func (t *translator) mark() string {
	if t.from != "" || t.err != nil {
		return t.from
	}
	return t.nameLayer(len(t.Layers) - 1)
}

func (t *translator) nameLayer(i int) string {
	if i < 0 {
		return "input"
	}
	if t.Layers[i].As == "" {
		t.Layers[i].As = fmt.Sprint("y", i+1)
		t.b.named[t.Layers[i].As] = i + 1
	}
	return t.Layers[i].As
}

// plainClasses only run their modules in order.
var plainClasses = []string{
	"Sequential", "Conv2dNormActivation", "ConvNormActivation", "ConvBNReLU", "ConvBNActivation",
}

func (t *translator) run(modules ...*module) {
	for _, m := range modules {
		switch {
		case m == nil || t.err != nil:
		case slices.Contains(plainClasses, m.class):
			t.run(m.children...)
		case len(m.children) == 0:
			t.leaf(m)
		case t.block(m):
			t.recognized = appendNew(t.recognized, m.class)
		default:
			t.unrecognized = appendNew(t.unrecognized, m.class)
			t.run(m.children...)
		}
	}
}

// runWithPools pools after some of the root's own modules: with its one pooling module, or else 2×2.
func (t *translator) runWithPools(root *module) {
	pool := &module{class: "MaxPool2d", arguments: map[string]string{"kernel_size": "2"}}
	var convolutions, others, pools []*module
	for _, m := range root.children {
		op := torchClasses[m.class].op
		if op.IsPool() {
			pool, pools = m, append(pools, m)
			continue
		}
		others = append(others, m)
		if op == Conv {
			convolutions = append(convolutions, m)
		}
	}
	ups := slices.DeleteFunc(root.leaves(), func(m *module) bool { return !torchClasses[m.class].op.upsamples() })
	var followed []*module
	switch {
	case t.pools == onTheWayDown:
		followed = others[:min(len(ups), len(others))]
	case len(ups) > 0: // Pools on the way up would fit by chance.
	case t.pools == afterLast:
		followed = convolutions[max(len(convolutions)-1, 0):]
	default:
		followed = convolutions
	}
	if len(followed) == 0 || len(pools) > 1 {
		t.err = errMisfit
		return
	}
	var pooled []string
	for _, m := range root.children {
		if m != pool {
			t.run(m)
		}
		if t.err == nil && slices.Contains(followed, m) && t.b.find("").size() != (ops.HW{1, 1}) {
			after := *pool
			after.path, pooled = m.path+".pool", append(pooled, m.path)
			t.run(&after)
		}
	}
	what := "a 2x2 max pool of stride 2, which is not printed,"
	if len(pools) > 0 {
		what = pool.String()
	}
	t.assume("As printed, the layers do not fit together. They do if %s follows %s, so that is assumed.",
		what, strings.Join(pooled, " and "))
	t.unrecognized = appendNew(t.unrecognized, root.class)
}

func (t *translator) leaf(m *module) {
	l, takes, err := m.layer()
	if err != nil {
		t.err = fmt.Errorf("%v %w", m, err)
		return
	}
	if strings.HasPrefix(m.class, "Lazy") {
		t.assume("A lazy module does not print what it takes, so its parameters hold only for this input.")
	}
	x := t.b.find(t.from)
	gets, unit := x.channels, "channel"
	switch {
	case l.Op == dense && t.pools == beforeDense && takes == gets && x.features() > gets:
		t.step(m, globalAvg)
		t.assume("%v takes one feature for each channel, so a global average pool is assumed before it.", m)
	case l.Op == dense:
		gets, unit = x.features(), "feature"
	case l.Op == Conv && takes > gets && t.concatenateSkip(m, takes-gets):
		gets = takes
	case m.class == "Upsample" && l.Interpolation != ops.InterpolationNearest:
		t.assume("Upsample does not print align_corners, which is taken to be False.")
	case l.Op == AvgPool && overhangs(l, x.size()):
		t.assume("AvgPool2d does not print ceil_mode, which is taken to be False.")
	case l.Op == batchNorm && m.arguments["track_running_stats"] == "false":
		t.assume("%s without running statistics depends on the whole image; the fields leave that out.", m.class)
	}
	if takes > 0 && takes != gets && t.err == nil {
		t.err = fmt.Errorf("%v takes %d %ss, but from an input of %v it gets %d; %w", m, takes, unit, t.size, gets, errMisfit)
	}
	t.add(l, m)
}

// overhangs reports whether a pool would have more outputs in ceil mode.
func overhangs(l Layer, size ops.HW) bool {
	return (size[0]+2*l.Padding.Top-l.Window[0])%l.Stride[0] != 0 ||
		(size[1]+2*l.Padding.Left-l.Window[1])%l.Stride[1] != 0
}

// concatenateSkip makes up for missing channels after an upsampling, as a U-Net does. It takes the latest
// output that has as many, was then halved, and is as large as the last one or less than twice so.
func (t *translator) concatenateSkip(m *module, channels int) bool {
	upsamples := func(l Layer) bool { return l.Op.upsamples() }
	if t.from != "" || !slices.ContainsFunc(t.Layers[max(len(t.Layers)-3, 0):], upsamples) {
		return false
	}
	size := t.b.find("").size()
	for i := len(t.Layers) - 2; i >= 0; i-- {
		v, next := t.b.levels[i+1], t.Layers[i+1]
		halved := next.Stride[0] > 1 && next.Op != ConvTranspose
		if has := v.size(); halved && v.channels == channels && has[0] >= size[0] && has[0] < 2*size[0] {
			l := newDraft(concat).Layer
			l.With, l.Crop = t.nameLayer(i), has != size
			t.add(l, m)
			t.assume("%v takes %d channels more than it gets, so the output of %s is taken to be concatenated.",
				m, channels, t.Layers[i].Path)
			return true
		}
	}
	return false
}
