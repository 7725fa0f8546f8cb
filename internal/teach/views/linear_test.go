package views

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// ampleRoom crops no matrix.
var ampleRoom = image.Pt(1000, 1000)

// eachSuited runs a check on small random cases of the operators that a view suits.
func eachSuited(t *testing.T, v View, check func(*testing.T, *explain.Subject, Source, *rand.Rand)) {
	checked := 0
	for _, o := range catalog.All() {
		if !o.Is(catalog.Convolution) && o.Name != "resize" {
			continue
		}
		sizes := []string{"size=1..3", "kernel_size=1..3", "channels=1..4", "filters=1..4", "batch=1..2"}
		if o.Name == "resize" {
			sizes = nil
		}
		g, err := generate.New(o, sizes...)
		if err != nil {
			t.Fatal(err)
		}
		r := rand.New(rand.NewPCG(3, 4))
		for i := range 20 {
			c, err := g.Case(r)
			if err != nil {
				t.Fatal(err)
			}
			s, err := explain.Open(c, explain.Terminal)
			if err != nil {
				t.Fatal(err)
			}
			if v.Suits(s) != nil || catalog.Work(c) > 1500 || s.Result.Shape.Len() > 150 || !isFinite(s) {
				continue
			}
			source, err := v.Open(t.Context(), s)
			if _, refused := ref.Run(c.Op, c.Inputs...); refused != nil { // Its accumulator overflows.
				continue
			} else if err != nil {
				t.Fatal(err)
			}
			checked++
			t.Run(fmt.Sprint(o.Name, i), func(t *testing.T) {
				check(t, s, source, r)
				checkCursors(t, source, r)
			})
		}
	}
	if checked < 10 {
		t.Errorf("only %d cases were checked", checked)
	}
}

func isFinite(s *explain.Subject) bool {
	for _, t := range s.Given {
		for offset := range t.Spec.Shape.Len() {
			if !(math.Abs(t.Data.Float(offset)) < 1e15) {
				return false
			}
		}
	}
	return true
}

func gridsIn(part diagram.Part) (grids []*diagram.Grid) {
	switch part := part.(type) {
	case diagram.Table:
		for _, inner := range slices.Concat(part...) {
			grids = append(grids, gridsIn(inner)...)
		}
	case *diagram.Grid:
		grids = append(grids, part)
	}
	return grids
}

// titled returns the grids of a frame that have a title.
func titled(source Source, at diagram.Cursor, title string) []*diagram.Grid {
	grids := gridsIn(source.Draw(diagram.Frame{Cursor: at, Room: ampleRoom}).Body)
	return slices.DeleteFunc(grids, func(g *diagram.Grid) bool { return !strings.Contains(g.Title, title) })
}

func pointsIn(r image.Rectangle) (points []image.Point) {
	for i := range r.Dx() * r.Dy() {
		points = append(points, r.Min.Add(image.Pt(i%r.Dx(), i/r.Dx())))
	}
	return points
}

// checkCursors walks from grid to grid, in a small room and a large one. Each cell must stay under its cursor.
func checkCursors(t *testing.T, source Source, r *rand.Rand) {
	source.Draw(diagram.Frame{Cursor: diagram.Cursor{Grid: "none", At: image.Pt(-9, 1<<20)}})
	for _, room := range []image.Point{{26, 8}, {48, 20}} {
		at := source.Step(r.IntN(source.Steps()))
		for range 4 {
			source.Element(at)
			grids := gridsIn(source.Draw(diagram.Frame{Cursor: at, Room: room}).Body)
			if !slices.ContainsFunc(grids, func(g *diagram.Grid) bool { return g.ID == at.Grid && at.At.In(g.Bounds) }) {
				t.Fatalf("the frame of %v lacks that cell", at)
			}
			grids = slices.DeleteFunc(grids, func(g *diagram.Grid) bool { return g.ID == "" })
			g := grids[r.IntN(len(grids))]
			points := pointsIn(g.Bounds)
			at = diagram.Cursor{Grid: g.ID, At: points[r.IntN(len(points))]}
		}
	}
}

func traceAt(t *testing.T, s *explain.Subject, index ...int) *ref.Trace {
	trace, err := s.Definition.Explain(s.Result.Stored(index)...)
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

// checkSum holds a number to the sum of a trace, before its bias. An output has been rounded to its type.
func checkSum(t *testing.T, what string, got float64, trace *ref.Trace) {
	t.Helper()
	magnitude := 0.0
	for _, term := range trace.Terms {
		magnitude += math.Abs(term.Value)
	}
	if want := trace.Steps[trace.Gather].Value; !(math.Abs(got-want) <= 0x1p-23*magnitude+0x1p-126) {
		t.Fatalf("%s for output %v is %v, and ref's sum is %v", what, trace.At, got, want)
	}
}

// checkProduct multiplies two matrices of a frame, and holds that and a third to ref.
func checkProduct(t *testing.T, source Source, titles [3]string, trace func(image.Point) *ref.Trace) {
	var m [3]*diagram.Grid
	for i, title := range titles {
		grids := titled(source, source.Start(), title)
		m[i] = grids[slices.IndexFunc(grids, func(g *diagram.Grid) bool { return g.ID == title })]
	}
	for _, at := range pointsIn(m[2].Bounds) {
		sum := 0.0
		for k := range m[0].Bounds.Dx() {
			sum += m[0].Cell(image.Pt(k, at.Y)).Value * m[1].Cell(image.Pt(at.X, k)).Value
		}
		checkSum(t, "a row times a column", sum, trace(at))
		checkSum(t, titles[2], m[2].Cell(at).Value, trace(at))
	}
}

func TestIm2colMultipliesToRef(t *testing.T) {
	eachSuited(t, Matrix, func(t *testing.T, s *explain.Subject, source Source, r *rand.Rand) {
		if !s.Slides() {
			return // That is the sparse view.
		}
		rows := slices.Delete(slices.Clone(s.Result.Shape), 1, 2)
		checkProduct(t, source, [3]string{"patches", "filters", "product"}, func(at image.Point) *ref.Trace {
			return traceAt(t, s, slices.Insert(rows.Index(at.Y), 1, at.X)...)
		})
		// A cursor on an input marks its copies, and no other cell.
		patches := titled(source, source.Start(), "patches")[0]
		input := titled(source, source.Start(), "input")[0]
		cursor := diagram.Cursor{Grid: input.ID, At: pointsIn(input.Bounds)[r.IntN(len(pointsIn(input.Bounds)))]}
		_, index := source.Element(cursor)
		marked := titled(source, cursor, "patches")[0]
		for _, at := range pointsIn(patches.Bounds) {
			_, copied := source.Element(diagram.Cursor{Grid: patches.ID, At: at})
			if isMarked := marked.Cell(at).Mark == diagram.Linked; index != nil && isMarked != slices.Equal(copied, index) {
				t.Fatalf("patch %v copies %v, and for input %v marked is %v", at, copied, index, isMarked)
			}
		}
	})
}

func TestSparseMultipliesToRef(t *testing.T) {
	eachSuited(t, Sparse, func(t *testing.T, s *explain.Subject, source Source, _ *rand.Rand) {
		checkProduct(t, source, [3]string{"matrix", "x", "y"}, func(at image.Point) *ref.Trace {
			return traceAt(t, s, append([]int{at.X}, s.Result.Shape[1:].Index(at.Y)...)...)
		})
	})
}

func openText(t *testing.T, v View, text string) Source {
	c, err := casefile.Decoder{}.Case([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	_, source := openChannelView(t, v, c)
	return source
}

func TestATransposedConvolutionTransposesTheMatrix(t *testing.T) {
	const format = `{"op":%q,"params":{"stride":2,"padding":1},"inputs":{"input":%q,"kernel":[[1,2,3],[4,5,6],[7,8,9]]}}`
	plain := openText(t, Sparse, fmt.Sprintf(format, "conv2d", "5x5"))
	turned := openText(t, Sparse, fmt.Sprintf(format, "conv_transpose2d", "3x3"))
	want := titled(plain, plain.Start(), "matrix")[0]
	shown := titled(turned, turned.Start(), "matrix")
	original, transpose := shown[0], shown[1]
	for _, at := range pointsIn(want.Bounds) {
		if v := want.Cell(at).Value; original.Cell(at).Value != v || transpose.Cell(image.Pt(at.Y, at.X)).Value != v {
			t.Fatalf("the matrices differ at %v", at)
		}
	}
}

// TestStampsAddUpToRef plays the animation of one plane, and adds up the stamps that it shows.
func TestStampsAddUpToRef(t *testing.T) {
	eachSuited(t, Stamps, func(t *testing.T, s *explain.Subject, source Source, r *rand.Rand) {
		plane, pixels := r.IntN(s.Result.Shape[:2].Len()), s.Input(0).Shape[2:].Len()
		totals, counts := map[image.Point]float64{}, map[image.Point]float64{}
		for pixel := range pixels {
			cursor := source.Step(plane*pixels + pixel)
			grids := gridsIn(source.Draw(diagram.Frame{Cursor: cursor, Room: ampleRoom}).Body)
			stamps := slices.DeleteFunc(slices.Clone(grids), func(g *diagram.Grid) bool { return g.Title != "stamp" })
			for _, tap := range pointsIn(stamps[0].Bounds) {
				counts[s.Position(cursor.At, tap)]++
				for _, stamp := range stamps {
					totals[s.Position(cursor.At, tap)] += stamp.Cell(tap).Value
				}
			}
			sums, overlap := grids[len(grids)-2], grids[len(grids)-1]
			for _, at := range pointsIn(sums.Bounds) {
				if got := sums.Cell(at).Value; math.Abs(got-totals[at]) > 1e-9*max(sums.High, -sums.Low) {
					t.Fatalf("after input %d the sum at %v is %v, and the stamps add up to %v", pixel, at, got, totals[at])
				}
				if got := overlap.Cell(at).Value; got != counts[at] {
					t.Fatalf("after input %d the overlap at %v is %v, not %v", pixel, at, got, counts[at])
				}
			}
		}
		for _, at := range pointsIn(image.Rectangle{Max: explain.LastTwo(s.Result.Shape, 1)}) {
			checkSum(t, "the stamps", totals[at], traceAt(t, s, append(s.Result.Shape[:2].Index(plane), at.Y, at.X)...))
		}
	})
}

func TestOverlapIsEvenIfTheStrideDividesTheKernel(t *testing.T) {
	for _, c := range []struct{ window, stride, dilation, least, most int }{
		{3, 2, 1, 1, 2}, {4, 2, 1, 2, 2}, {2, 3, 1, 0, 1}, {4, 2, 2, 0, 4}, {3, 3, 2, 1, 1}, {3, 1, 2, 3, 3},
	} {
		least, most := overlapsOf(ref.Axis{Window: c.window, Stride: c.stride, Dilation: c.dilation})
		if least != c.least || most != c.most {
			t.Errorf("%+v: got from %d to %d", c, least, most)
		}
	}
}

// TestZerosConvolveToRef runs a plain convolution on the grids that are shown.
func TestZerosConvolveToRef(t *testing.T) {
	stacked := func(grids []*diagram.Grid) ops.AnyTensor {
		var values []float64
		for _, g := range grids {
			for _, at := range pointsIn(g.Bounds) {
				values = append(values, g.Cell(at).Value)
			}
		}
		return &ops.Tensor[float64]{Shape: ops.Shape{1, len(grids), grids[0].Bounds.Dy(), grids[0].Bounds.Dx()}, Data: values}
	}
	eachSuited(t, Zeros, func(t *testing.T, s *explain.Subject, source Source, r *rand.Rand) {
		index := s.Result.Shape.Index(r.IntN(s.Result.Shape.Len()))
		cursor := source.Find(index)
		plain := &ops.Conv2D{Kernel: stacked(titled(source, cursor, "turned")), Dilation: s.Geometry.Dilation}
		y, err := ref.Run(plain, stacked(titled(source, cursor, "with zeros")))
		if err != nil || !slices.Equal(y.Spec().Shape[2:], s.Result.Shape[2:]) {
			t.Fatalf("the plain convolution does not give %v: %v", s.Result.Shape, err)
		}
		for i, at := range pointsIn(image.Rectangle{Max: explain.LastTwo(s.Result.Shape, 1)}) {
			checkSum(t, "the plain convolution", y.Float(i), traceAt(t, s, explain.WithLastTwo(index, at)...))
		}
	})
}
