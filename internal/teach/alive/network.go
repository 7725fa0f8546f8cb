// Package alive runs a network on a real input, and draws its activations: a layer's feature maps beside
// the photo, and what another padding mode, or somebody's port, makes of them.
package alive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"maps"
	"path/filepath"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/format/feed"
	"github.com/opexplorer/opexplorer/internal/format/modelfile"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/internal/judge/pairing"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// Network is a model with its input. Its methods may be called at the same time.
// Those that take a context run operators.
type Network struct {
	Name    string
	Levels  []Level
	Remarks []string // on how the input and the dump were read
	// Paddings has the sides on which some convolution pads otherwise than in the model.
	Paddings []Side

	graph  *graph.Graph
	limits limit.Limits
	fast   fast.Options
	store  *store
	twins  map[Side]twins
	port   *pairing.Pairing // nil without a dump
	// pictures has the photos as they were read, each at its input's size.
	pictures map[*graph.Value]image.Image
}

// Level is an input, or an output of a layer.
type Level struct {
	Name, Op string    // safe to print
	Shape    ops.Shape // nil if it is unknown

	short     string // for a title
	value     *graph.Value
	field     field.Field
	placement field.Placement
	traced    bool // its cells have known patches of the input
	source    int  // the level of the input that its field lies on
}

// Side says whose activations are meant: the model's, the port's, or by a padding mode's name
// those of the model with that mode in every convolution.
type Side string

// The sides that are no padding mode.
const (
	Own  Side = ""
	Port Side = "port"
)

// Open reads a model, or makes the Builtin, with its input. If the request has a dump, it pairs that
// with the model, and may take the input from it.
func Open(ctx context.Context, r pairing.Request) (*Network, error) {
	n := &Network{Name: words.Plain(filepath.Base(r.Model)), limits: r.Options.Limits, fast: r.Fast}
	photos := map[string]image.Image{}
	r.Options.Snapshot = true
	r.Input.Remark = func(remark string) { n.Remarks = append(n.Remarks, remark) }
	r.Input.Picture = func(input string, t ops.AnyTensor, layout ops.Layout) { photos[input] = photoOf(t, layout) }
	inputs, err := n.read(ctx, r)
	if err != nil {
		return nil, err
	}
	if len(n.graph.Inputs) == 0 {
		return nil, errors.Join(fmt.Errorf("%s: has no input", r.Model), n.Close())
	}
	n.start(inputs, photos)
	return n, nil
}

// start readies a network that has its graph. Without inputs, it takes the port's.
func (n *Network) start(inputs []ops.AnyTensor, photos map[string]image.Image) {
	n.store = newStore(n.fast, n.limits)
	for i, t := range inputs {
		n.store.given[n.graph.Inputs[i]] = t
	}
	n.list()
	n.takeFromPort()
	n.fitPhotos(photos)
	n.repad()
}

func (n *Network) read(ctx context.Context, r pairing.Request) (inputs []ops.AnyTensor, err error) {
	switch {
	case r.Map != "" && r.Got == "":
		err = errors.New("--map applies to --got, which is missing")
	case IsBuiltin(r.Model):
		n.graph, inputs, err = openBuiltin(r)
	case !modelfile.Is(r.Model):
		err = fmt.Errorf("--input is for a model that runs: an .onnx or .tflite file, or %s; %s is none",
			Builtin, words.Quote(r.Model))
	case len(r.Input.Texts) == 0 && len(r.Input.Mean)+len(r.Input.Std) > 0:
		err = errors.New("--mean and --std apply to --input, which is missing")
	case r.Got == "":
		n.graph, inputs, err = feed.Open(r.Model, r.Options, r.Input)
	default:
		if n.port, err = pairing.Open(ctx, r); err == nil {
			n.graph, inputs = n.port.Graph, n.port.Original
		}
	}
	return inputs, err
}

// Close ends the reading of the dump.
func (n *Network) Close() error {
	if n.port == nil {
		return nil
	}
	return n.port.Close()
}

// list makes the levels: the inputs, and then every output of every layer.
func (n *Network) list() {
	fields, placements := field.OfGraph(n.graph), field.Placements(n.graph)
	sources := map[*graph.Value]int{}
	for i, v := range slices.Concat(n.graph.Inputs, n.graph.Activations()) {
		l := Level{Name: words.Plain(v.Name), Op: "input", Shape: model.ShapeOf(v), value: v, field: fields[v]}
		sources[v] = i
		if v.Node != nil {
			layer := v.Node.Layer
			l.Op, sources[v] = words.Plain(layer.Op), 0
			local := slices.IndexFunc(layer.Inputs, func(v *graph.Value) bool { return fields[v].Why == "" })
			if len(layer.Inputs) > 0 {
				sources[v] = sources[layer.Inputs[max(local, 0)]]
			}
		}
		placement, known := placements[v]
		if !known {
			placement.Axes = usualAxes(v.Shape, n.layoutOf(v.Shape))
		}
		l.placement, l.traced, l.source = placement, known, sources[v]
		n.Levels = append(n.Levels, l)
	}
	const titleWidth = 22
	for i, name := range n.ShortNames(titleWidth) {
		n.Levels[i].short = name
	}
}

// usualAxes is for a value that cannot be traced to the input's rows and columns.
func usualAxes(shape ops.Shape, layout ops.Layout) [3]int {
	switch rank := len(shape); {
	case len(dims.Squeeze(shape)) < 2:
		return [3]int{-1, -1, -1}
	case rank == 4 && layout == ops.NHWC:
		return [3]int{-1, 1, 2}
	default:
		return [3]int{-1, rank - 2, rank - 1}
	}
}

func (n *Network) layoutOf(shape ops.Shape) ops.Layout {
	return feed.LayoutOf(graph.Input("", ops.Spec{Shape: shape}), n.graph.Format)
}

// First returns the level to start on: the first that multiplies, or else the last.
func (n *Network) First() int {
	for i, l := range n.Levels {
		if l.value.Node != nil && model.Work(l.value.Node.Layer) > 0 {
			return i
		}
	}
	return len(n.Levels) - 1
}

// ShortNames gives each level a distinct name of at most some columns.
func (n *Network) ShortNames(width int) []string {
	names := make([]string, len(n.Levels))
	for i, l := range n.Levels {
		names[i] = l.Name
	}
	short := words.Shorten(names, width)
	for i, name := range names {
		names[i] = cmp.Or(short[name], name)
	}
	return names
}

// Find returns the level of a name, whole or as a figure shortens it.
func (n *Network) Find(name string) (int, error) {
	levels := map[string]int{}
	for i, l := range n.Levels {
		levels[l.short], levels[l.value.Name] = i, i
	}
	if i, found := levels[name]; found {
		return i, nil
	}
	known := slices.Sorted(maps.Keys(levels))
	return 0, fmt.Errorf("%s has no layer %s; %s", n.Name, words.Quote(name), words.Suggest(name, known))
}

// tensor returns a level's activations on one side. Nobody may change them.
func (n *Network) tensor(ctx context.Context, level int, side Side) (ops.AnyTensor, error) {
	v := n.Levels[level].value
	if side == Port {
		return n.dumped(v)
	}
	return n.store.data(ctx, n.twins[side].of(v))
}

func (n *Network) uncomputable(level int, why error) error {
	return fmt.Errorf("%s cannot be computed: %s", n.Levels[level].Name, words.Plain(why.Error()))
}
