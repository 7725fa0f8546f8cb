package alive

import (
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/judge/pairing"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

const testdata = "../../cli/testdata/"

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func opened(t *testing.T, model string, inputs ...string) *Network {
	t.Helper()
	r := pairing.Request{Model: model}
	r.Input.Texts = inputs
	return must(Open(t.Context(), r))
}

// counting fills a tensor with positive whole numbers.
func counting(shape ops.Shape) ops.AnyTensor {
	x := must(ops.New(ops.Spec{DType: ops.Float32, Shape: shape}))
	for i := range shape.Len() {
		x.SetFloat(i, float64(1+i*i%7))
	}
	return x
}

// chain is a Pad and a strided convolution, a transposed convolution, and a convolution that pads, on a batch of two.
func chain(layout ops.Layout, mode ops.PadMode, limits limit.Limits, size ...int) *Network {
	input := counting(spatial.Join(layout, 2, 2, size...))
	x := graph.Input("x", input.Spec())
	g := &graph.Graph{Inputs: []*graph.Value{x}}
	each := func(n int) []int { return slices.Repeat([]int{n}, len(size)) }
	add := func(op ops.Operator, kernel ops.Shape) {
		weights := graph.Weights{}
		if kernel != nil {
			weights["Kernel"] = graph.Literal(counting(kernel))
		}
		x = g.Add(op.Name(), []string{fmt.Sprint("layer", len(g.Layers))}, []*graph.Value{graph.Apply(op, weights, x)})[0]
	}
	pad := &ops.Pad{Mode: mode}
	for _, amount := range spatial.Join(layout, 0, 0, each(1)...) {
		pad.Padding = append(pad.Padding, [2]int{0, amount})
	}
	add(pad, nil)
	add(&ops.Conv{Layout: layout, KernelLayout: ops.OIHW, Stride: each(2)}, append(ops.Shape{3, 2}, each(2)...))
	add(&ops.ConvTranspose{Layout: layout, Stride: each(2)}, append(ops.Shape{3, 2}, each(2)...))
	border := slices.Repeat([][2]int{{1, 1}}, len(size))
	add(&ops.Conv{Layout: layout, KernelLayout: ops.OIHW, Padding: border, PadMode: mode},
		append(ops.Shape{2, 2}, each(3)...))
	n := &Network{graph: g, limits: limits}
	n.start([]ops.AnyTensor{input}, nil)
	return n
}

func eachChain(visit func(layout ops.Layout, size []int)) {
	for _, layout := range []ops.Layout{ops.NCHW, ops.NHWC} {
		for _, size := range [][]int{{9}, {7, 5}, {3, 3, 5}} {
			visit(layout, size)
		}
	}
}

// byRef computes every level by its definition.
func byRef(n *Network) []ops.AnyTensor {
	return must(graph.Evaluator{Given: n.store.given}.All(slices.Concat(n.graph.Inputs, n.graph.Activations())...))
}

func gridsOf(part diagram.Part) (grids []*diagram.Grid) {
	if g, is := part.(*diagram.Grid); is {
		return []*diagram.Grid{g}
	}
	table, _ := part.(diagram.Table)
	for _, part := range slices.Concat(table...) {
		grids = append(grids, gridsOf(part)...)
	}
	return grids
}

// holdSheet checks that a sheet draws every cell once, with the value that is wanted at the index that it names.
func holdSheet(t *testing.T, s *Sheet, want func(offset int) float64) {
	t.Helper()
	seen := map[int]bool{}
	for _, g := range gridsOf(s.Draw(diagram.Frame{Cursor: s.Start(), Dots: image.Pt(400, 60)}).Body) {
		for i := 0; g.ID != "" && i < g.Bounds.Dx()*g.Bounds.Dy(); i++ {
			at := image.Pt(i%g.Bounds.Dx(), i/g.Bounds.Dx())
			cursor, cell := diagram.Cursor{Grid: g.ID, At: at}, g.Cell(at)
			if cell.Kind == diagram.Absent {
				continue
			}
			offset := s.Offset(cursor)
			seen[offset] = true
			if math.Abs(cell.Value-want(offset)) > 1e-5*(1+max(-g.Low, g.High)) || cell.Value < g.Low || cell.Value > g.High {
				t.Fatalf("%v of %+v is %v in %v to %v, want %v", cursor, s.Choice, cell.Value, g.Low, g.High, want(offset))
			}
			if found := must(s.At(s.shown.shape.Index(offset))); found != cursor {
				t.Fatalf("%v of %+v is found at %v", cursor, s.Choice, found)
			}
		}
	}
	if len(seen) != s.level.Shape.Len() {
		t.Errorf("%+v shows %d cells of %v", s.Choice, len(seen), s.level.Shape)
	}
}

func TestSheetsShowRefsValuesUnderEveryPadding(t *testing.T) {
	eachChain(func(layout ops.Layout, size []int) {
		n := chain(layout, ops.PadConstant, limit.Limits{}, size...)
		own := byRef(n)
		for mode := ops.PadConstant; mode <= ops.PadWrap; mode++ {
			side := sideOf(mode)
			if slices.Contains(n.Paddings, side) == (mode == ops.PadConstant) {
				t.Fatalf("the other paddings are %v", n.Paddings)
			}
			survey := must(n.Survey(t.Context(), side))
			for level, want := range byRef(chain(layout, mode, limit.Limits{}, size...)) {
				difference := func(offset int) float64 { return want.Float(offset) - own[level].Float(offset) }
				holdSheet(t, must(n.Sheet(t.Context(), Choice{Level: level, Side: side})), want.Float)
				holdSheet(t, must(n.Sheet(t.Context(), Choice{level, side, true})), difference)
				count, changed := want.Spec().Shape.Len(), 0.0
				for offset := range count {
					changed += min(math.Abs(difference(offset)), 1)
				}
				if got := survey.Changes[level].Share; got != changed/float64(count) {
					t.Errorf("%v of level %d changes under %v, want %v of %d", got, level, mode, changed, count)
				}
			}
		}
	})
}

func TestCodesShowAsRealNumbers(t *testing.T) {
	n := opened(t, testdata+"models/keras_int8.tflite", "sample")
	for level, want := range byRef(n) {
		q := n.Levels[level].value.Quantization
		holdSheet(t, must(n.Sheet(t.Context(), Choice{Level: level})), func(offset int) float64 {
			return float64(q.ScaleOf(0)) * (want.Float(offset) - float64(q.ZeroPointOf(0)))
		})
	}
}

// All weights are positive, so a cell grows with just the inputs that it depends on.
func TestAPatchBoundsTheInputsThatReachACell(t *testing.T) {
	eachChain(func(layout ops.Layout, size []int) {
		n := chain(layout, ops.PadConstant, limit.Limits{}, size...)
		input, last := n.Levels[0], n.Levels[len(n.Levels)-1]
		x, plain := n.store.given[input.value], byRef(n)[len(n.Levels)-1]
		patches := map[int]patch{}
		for cell := range ops.Shape(size).Len() {
			index := ops.Shape(size).Index(cell)
			at := input.Shape.Offset(spatial.Join(layout, 0, 0, index...)...)
			place := [3]int(append([]int{0, 0}, index...)[len(size)-1:])
			x.SetFloat(at, x.Float(at)+1)
			moved := byRef(n)[len(n.Levels)-1]
			x.SetFloat(at, x.Float(at)-1)
			for offset := range last.Shape.Len() {
				if moved.Float(offset) == plain.Float(offset) {
					continue
				}
				p, known := patches[offset]
				if !known {
					p.first = place
				}
				p.last = place
				patches[offset] = p
			}
		}
		for offset, want := range patches {
			if got := n.patchOf(last, last.Shape.Index(offset)); got.first != want.first || got.last != want.last {
				t.Fatalf("%v %v: the cell %v sees %v, want %v", layout, size, last.Shape.Index(offset), got, want)
			}
		}
		if len(patches) != last.Shape.Len()/2 {
			t.Errorf("the first image reaches %d cells of %v", len(patches), last.Shape)
		}
	})
}

func TestALayerOpensWithItsRealNumbersAtTheCell(t *testing.T) {
	for _, n := range []*Network{opened(t, Builtin), chain(ops.NHWC, ops.PadConstant, limit.Limits{}, 9)} {
		for level := 1; level < len(n.Levels); level++ {
			s := must(n.Sheet(t.Context(), Choice{Level: level, Side: n.Paddings[0]}))
			c, offset, err := n.Case(t.Context(), level, s.Side, s.start, nil)
			if err != nil {
				t.Fatal(err)
			}
			if got := must(ref.Run(c.Op, c.Inputs...)).Float(offset); got != s.side.value(s.start) {
				t.Errorf("%s gives %v, and its sheet %v", c.Name, got, s.side.value(s.start))
			}
		}
	}
}

func TestTheBuiltinFindsCornersAndNoEdges(t *testing.T) {
	n := opened(t, Builtin)
	corners := must(n.Sheet(t.Context(), Choice{Level: must(n.Find("corners"))}))
	at := func(row, column int) float64 {
		return corners.side.value(corners.level.Shape.Offset(0, 0, row, column))
	}
	if corner, side := at(18, 22), at(20, 8); corner < 100 || side > corner/10 {
		t.Errorf("the window's corner gives %v, and the side of the wall %v", corner, side)
	}
}

func TestTheBorderShowsBothMapsAndTheirDifference(t *testing.T) {
	n := opened(t, Builtin)
	survey := must(n.Survey(t.Context(), "reflect"))
	grids := gridsOf(must(n.Border(t.Context(), survey, n.Last(survey))).Draw(diagram.Frame{Dots: image.Pt(140, 56)}).Body)
	if len(grids) != 3*4 {
		t.Fatalf("it has %d grids", len(grids))
	}
	for i, want := range byRef(n)[1:] {
		own, other, difference := grids[i], grids[4+i], grids[8+i]
		reach := 1 + i/2 // Each convolution carries the padding one cell further in.
		for cell := range 32 * 56 {
			at := image.Pt(cell%56, cell/56)
			a, b, d := own.Cell(at).Value, other.Cell(at).Value, difference.Cell(at).Value
			if a != want.Float(survey.Changes[i+1].most*32*56+cell) || d != b-a || d != 0 && at.In(own.Bounds.Inset(reach)) {
				t.Fatalf("%s has %v, %v and %v at %v", own.Title, a, b, d, at)
			}
		}
	}
}

func TestAPhotoKeepsItsColours(t *testing.T) {
	orange, photo := color.RGBA{250, 120, 10, 255}, image.NewPaletted(image.Rect(0, 0, 30, 20), nil)
	photo.Palette = color.Palette{orange}
	path := filepath.Join(t.TempDir(), "photo.png")
	file := must(os.Create(path))
	if err := png.Encode(file, photo); err != nil || file.Close() != nil {
		t.Fatal(err)
	}
	for _, model := range []string{Builtin, testdata + "models/mobile.onnx", testdata + "models/keras_int8.tflite"} {
		r := pairing.Request{Model: model}
		r.Input.Texts, r.Input.Mean, r.Input.Std = []string{path}, []float32{128}, []float32{3}
		s := must(must(Open(t.Context(), r)).Sheet(t.Context(), Choice{Level: 1}))
		input := gridsOf(s.Draw(diagram.Frame{Dots: image.Pt(60, 30)}).Body)[0]
		if got := input.Picture.At(2, 2); got != orange || input.Picture.Bounds() != input.Bounds {
			t.Errorf("%s shows %v in %v", model, got, input.Picture.Bounds())
		}
	}
}

func TestLittleMemoryCostsOnlyTime(t *testing.T) {
	limits := limit.Limits{Memory: 3000}
	n := chain(ops.NCHW, ops.PadConstant, limits, 7, 5)
	for level, want := range slices.Backward(byRef(n)) {
		holdSheet(t, must(n.Sheet(t.Context(), Choice{Level: level})), want.Float)
		if len(n.store.kept) > 1 && n.store.bytes > float64(limits.Memory/4) {
			t.Errorf("it keeps %v bytes", n.store.bytes)
		}
	}
	_, err := chain(ops.NCHW, ops.PadConstant, limits, 70, 5).Sheet(t.Context(), Choice{Level: 2})
	if err == nil || !strings.Contains(err.Error(), "--max-memory") {
		t.Errorf("a network beyond the limit gives %v", err)
	}
}

func TestAnUnknownLayerStopsOnlyWhatFollowsIt(t *testing.T) {
	n := opened(t, testdata+"models/root.onnx", "[1,2,3]")
	holdSheet(t, must(n.Sheet(t.Context(), Choice{Level: 1})),
		must(graph.Evaluator{Given: n.store.given}.Data(n.Levels[1].value)).Float)
	if _, err := n.Sheet(t.Context(), Choice{Level: 3}); err == nil || !strings.Contains(err.Error(), "Asin") {
		t.Errorf("the layer after it gives %v", err)
	}
}
