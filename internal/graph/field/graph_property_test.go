package field

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// drawing makes random graphs on images with channels first, and one long axis.
type drawing struct {
	builder
	*rand.Rand
	long int
}

// on returns a list for every axis of x, with one value on the long axis and another elsewhere.
func on[T any](d *drawing, x value, long, other T) []T {
	list := slices.Repeat([]T{other}, len(x.Shape))
	list[d.long] = long
	return list
}

// split gives the long axis two in its place.
func (d *drawing) split(x value, outer, inner int) value {
	return d.reshape(x, slices.Replace(slices.Clone(x.Shape), d.long, d.long+1, outer, inner)...)
}

// carry takes an axis out, puts it in again before another, and merges it with a neighbour there.
func (d *drawing) carry(x value, from, to, merged int) value {
	order := slices.Insert(slices.Delete(dims.Span(0, len(x.Shape)), from, from+1), to, from)
	x = d.transpose(x, order...)
	if x.Err != nil {
		return x
	}
	return d.reshape(x, slices.Replace(slices.Clone(x.Shape), merged, merged+2, -1)...)
}

func (d *drawing) window(x value) value {
	taps, stride := on(d, x, 1+d.IntN(4), 1)[2:], on(d, x, 1+d.IntN(3), 1)[2:]
	dilation, padding := on(d, x, 1+d.IntN(2), 1)[2:], on(d, x, [2]int{d.IntN(3), d.IntN(3)}, [2]int{})[2:]
	kernel := zeros(append([]int{x.Shape[1], x.Shape[1]}, taps...)...)
	switch d.IntN(3) {
	case 0:
		return d.weighted(&ops.Conv{Stride: stride, Dilation: dilation, Padding: padding}, kernel, x)
	case 1:
		return d.weighted(&ops.ConvTranspose{Stride: stride, Dilation: dilation, Padding: padding}, kernel, x)
	}
	return d.apply(&ops.MaxPool{Window: taps, Stride: stride, Dilation: dilation, AutoPad: ops.SameLower}, x)
}

func (d *drawing) resample(x value) value {
	op := &ops.Resize{
		Axes: []int{d.long}, Scale: []float32{[]float32{0.5, 0.75, 1.5, 2, 4}[d.IntN(5)]},
		Interpolation: ops.Interpolation(d.IntN(3)), Coordinates: ops.Coordinates(d.IntN(6)),
		Nearest: ops.NearestRule(d.IntN(4)),
	}
	op.Antialias = op.Interpolation != ops.InterpolationNearest && d.IntN(2) == 0
	if op.Coordinates == ops.CoordinatesAlignCorners {
		op.Scale, op.Size = nil, []int{2*x.Shape[d.long] - 1}
	}
	return d.apply(op, x)
}

// steps each keep the order of the axes. They may give an unknown value.
var steps = map[string]func(d *drawing, x value) value{
	"window":   (*drawing).window,
	"resize":   (*drawing).resample,
	"residual": func(d *drawing, x value) value { return d.add(x, d.conv(x, 2, 1)) },
	"pad": func(d *drawing, x value) value {
		return d.apply(&ops.Pad{Padding: on(d, x, [2]int{d.IntN(5) - 2, 2}, [2]int{})}, x)
	},
	"pad by concat": func(d *drawing, x value) value {
		shape := slices.Clone(x.Shape)
		shape[d.long] = 2
		return d.apply(&ops.Concat{Axis: d.long}, zeros(shape...), x)
	},
	"slice": func(d *drawing, x value) value {
		return d.apply(&ops.Slice{Start: on(d, x, d.IntN(3), 0), Step: on(d, x, 1+d.IntN(2), 1)}, x)
	},
	"gather": func(d *drawing, x value) value {
		var picks []int64
		for i := int64(0); int(i)+2 < x.Shape[d.long]; i += 3 {
			picks = append(picks, i, i+2)
		}
		return d.apply(&ops.Gather{Axis: d.long}, x, indices(picks...))
	},
	"shuffle": func(d *drawing, x value) value {
		both := d.apply(&ops.Concat{Axis: 1}, x, d.conv(x, 3, 1))
		mixed := d.transpose(d.reshape(both, 2, x.Shape[1], -1), 1, 0, 2)
		halves := d.reshape(mixed, append([]int{2}, x.Shape...)...)
		return d.add(d.apply(&ops.Gather{}, halves, graph.Scalar(ops.Int64, 0)), d.mean(halves, false, 0))
	},
	"dense": func(d *drawing, x value) value {
		rows := d.transpose(d.reshape(x, x.Shape[1], -1))
		return d.reshape(d.transpose(d.weighted(&ops.MatMul{}, zeros(x.Shape[1], x.Shape[1]), rows)), x.Shape...)
	},
	"tile": func(d *drawing, x value) value {
		repeats := slices.Insert(on(d, x, 1, 1), d.long+1, 2+d.IntN(2))
		return d.carry(d.apply(&ops.Tile{Repeats: repeats}, d.split(x, -1, 1)), 0, 0, d.long)
	},
	"space to depth": func(d *drawing, x value) value {
		y := d.split(x, -1, 2)
		if y.Err != nil || x.Shape[1] > 2 {
			return y.View(ops.Shape{0}, ops.Quantization{})
		}
		return d.conv(d.carry(y, d.long+1, 1, 1), 1, 1)
	},
	"depth to space": func(d *drawing, x value) value {
		y := d.reshape(d.apply(&ops.Concat{Axis: 1}, x, x), slices.Insert(slices.Clone(x.Shape), 1, 2)...)
		return d.carry(y, 1, d.long+1, d.long)
	},
	"space to batch": func(d *drawing, x value) value {
		y := d.split(x, -1, 3)
		if y.Err != nil {
			return y
		}
		y = d.conv(d.carry(y, d.long+1, 0, 0), 3, 1)
		return d.carry(d.reshape(y, slices.Insert(slices.Clone(y.Shape), 1, 1)...), 0, d.long+1, d.long)
	},
}

// dependence finds the first and last input on which an element depends, by the terms that ref lists.
type dependence struct {
	t           *testing.T
	long        int
	definitions map[value]*ref.Definition
	spans       map[value]map[int]span
}

func (d *dependence) of(v value, at []int) span {
	if v.IsConstant() {
		return nothing
	} else if v.Node == nil {
		return span{float64(at[d.long]), float64(at[d.long])}
	}
	offset := 0
	for axis, i := range at {
		offset = offset*v.Shape[axis] + i
	}
	if s, found := d.spans[v][offset]; found {
		return s
	}
	trace, err := d.definitions[v].Explain(at...)
	if err != nil {
		d.t.Fatal(err)
	}
	s := nothing
	op, resizes := v.Node.Op.(*ops.Resize)
	for _, term := range trace.Terms {
		// At the very end of a filter, rounding may leave a trace of weight.
		unweighted := resizes && op.Interpolation != ops.InterpolationNearest && math.Abs(term.W) < 1e-12
		if term.Source != nil && !unweighted {
			s = s.union(d.of(v.Node.Inputs[term.Input], term.Source))
		}
	}
	d.spans[v][offset] = s
	return s
}

// traced returns the size and padding of the widest field among the outputs in the middle half of the long axis.
func traced(t *testing.T, y value, long int, stride float64) (size, padding float64) {
	t.Helper()
	d := dependence{t, long, map[value]*ref.Definition{}, map[value]map[int]span{}}
	for _, n := range graph.Sorted(func(v value) bool { return v.IsConstant() }, y) {
		e := graph.Evaluator{Given: map[value]ops.AnyTensor{}}
		for _, v := range n.Inputs {
			if !v.IsConstant() {
				e.Given[v], _ = ops.New(v.Spec)
			}
		}
		c, err := e.Case(n)
		if err == nil {
			d.definitions[n.Output], err = ref.Define(c.Op, c.Inputs...)
		}
		if err != nil {
			t.Fatal(err)
		}
		d.spans[n.Output] = map[int]span{}
	}
	line := slices.Repeat(ops.Shape{1}, len(y.Shape))
	line[1], line[long] = y.Shape[1], y.Shape[long]/2
	spans := slices.Repeat([]span{nothing}, y.Shape[long])
	for _, at := range fill.Cells(line) {
		at = slices.Clone(at)
		at[long] += y.Shape[long] / 4
		spans[at[long]] = spans[at[long]].union(d.of(y, at))
	}
	size, padding, _ = axis{spans, stride * float64(len(spans))}.widest()
	return size, padding
}

func TestFieldsOfGraphsAreThoseThatRefTraces(t *testing.T) {
	const length = 240
	names := slices.Sorted(maps.Keys(steps))
	used := map[string]int{}
	for seed := range uint64(30) {
		d := &drawing{Rand: rand.New(rand.NewPCG(seed, 0))}
		shape := append([]int{1, 2}, slices.Repeat([]int{2}, 1+d.IntN(3))...)
		d.long = 2 + d.IntN(len(shape)-2)
		shape[d.long] = length
		y, path := d.input(shape...), []string{}
		for len(path) < 3 {
			name, layers := names[d.IntN(len(names))], len(d.Layers)
			if next := steps[name](d, y); next.Err == nil && next.Shape[d.long] <= 4*length {
				y, path = next, append(path, name)
				used[name]++
			} else {
				d.Layers = d.Layers[:layers]
			}
		}
		f := OfGraph(&d.Graph)[y]
		got, place := Figures{}, d.long+2-len(shape)
		if place >= 0 {
			got = Figures{f.Size[place], f.Stride[place], f.Padding[place]}
		} else if f.Depth != nil {
			got = *f.Depth
		}
		size, padding := traced(t, y, d.long, got.Stride)
		const rounding = 1e-9 // of a stride such as 1/3
		if f.Global != "" || got.Size != size || math.Abs(got.Padding-padding) > rounding {
			t.Errorf("seed %d, %v on %v: got %+v, but traced size %v and padding %v", seed, path, shape, f, size, padding)
		}
	}
	if len(used) != len(steps) {
		t.Errorf("only these steps were drawn: %v", used)
	}
}
