package views

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// channelPage is what a frame of the channels view shows, in reading order.
type channelPage struct {
	grids   []*diagram.Grid // that take the cursor
	results []string        // the texts that hold a subtotal or a total
}

func (p *channelPage) read(part diagram.Part) *channelPage {
	switch part := part.(type) {
	case diagram.Table:
		for _, inner := range slices.Concat(part...) {
			p.read(inner)
		}
	case diagram.Box:
		p.read(part.Part)
	case diagram.Text:
		if part[len(part)-1].Meaning == explain.Result {
			p.results = append(p.results, explain.Line(part).String())
		}
	case *diagram.Grid:
		if part.ID != "" {
			p.grids = append(p.grids, part)
		}
	}
	return p
}

func (p *channelPage) each(visit func(diagram.Cursor, diagram.Cell)) {
	for _, g := range p.grids {
		for i := range g.Bounds.Dx() * g.Bounds.Dy() {
			at := g.Bounds.Min.Add(image.Pt(i%g.Bounds.Dx(), i/g.Bounds.Dx()))
			visit(diagram.Cursor{Grid: g.ID, At: at}, g.Cell(at))
		}
	}
}

func pageAt(source Source, at diagram.Cursor, room image.Point) *channelPage {
	return new(channelPage).read(source.Draw(diagram.Frame{Cursor: at, Room: room}).Body)
}

func openChannelView(t *testing.T, v View, c ops.Case) (*explain.Subject, Source) {
	t.Helper()
	s, err := explain.Open(c, explain.Terminal)
	if err == nil {
		err = v.Suits(s)
	}
	if err != nil {
		t.Fatal(err)
	}
	source, err := v.Open(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	return s, source
}

// TestChannelsAgreeWithRef holds the cells, the marks and the subtotals of random cases to ref's traces.
func TestChannelsAgreeWithRef(t *testing.T) {
	for _, o := range catalog.All() {
		if !o.Is(catalog.Convolution | catalog.Pooling) {
			continue
		}
		g, err := generate.New(o,
			"size=1..4", "kernel_size=1..3", "window=1..3", "channels=1..4", "filters=1..4", "batch=1..2")
		if err != nil {
			t.Fatal(err)
		}
		r := rand.New(rand.NewPCG(1, 2))
		for i := 0; i < 8; {
			c, err := g.Case(r)
			if err != nil {
				t.Fatal(err)
			}
			if catalog.Work(c) > 3000 || catalog.Output(c).Shape.Len() > 300 {
				continue
			}
			if _, err := ref.Run(c.Op, c.Inputs...); err != nil { // Its accumulator overflows.
				continue
			}
			i++
			t.Run(fmt.Sprint(o.Name, i), func(t *testing.T) { checkChannels(t, c, r) })
		}
	}
}

func checkChannels(t *testing.T, c ops.Case, r *rand.Rand) {
	s, source := openChannelView(t, Channels, c)
	traces := make([]*ref.Trace, s.Result.Shape.Len())
	for offset := range traces {
		traces[offset], _ = s.Definition.Explain(s.Result.Spec.Shape.Index(offset)...)
	}
	room := image.Pt(10+r.IntN(60), 8+r.IntN(30))
	if Separable.Suits(s) == nil {
		_, pair := openChannelView(t, Separable, c)
		if planes := len(pageAt(pair, pair.Start(), room).grids); planes < 6 {
			t.Errorf("the separable view has %d planes: %v", planes, pair.Draw(diagram.Frame{Room: room}))
		}
	}
	cursor := source.Step(r.IntN(source.Steps()))
	for range 5 {
		page := pageAt(source, cursor, room)
		name, index := source.Element(cursor)
		// meet reports whether a term of an output's trace has all of some elements.
		meets := func(trace *ref.Trace, elements map[string][]int) bool {
			return slices.ContainsFunc(trace.Terms, func(term ref.Term) bool {
				for name, index := range elements {
					tensor, _ := s.Named(name)
					factors := map[string][]int{"input": term.Source, "kernel": term.Weight}
					if !slices.Equal(tensor.Stored(index), factors[name]) {
						return false
					}
				}
				return true
			})
		}
		var all, selected []diagram.Cursor
		page.each(func(at diagram.Cursor, cell diagram.Cell) {
			all = append(all, at)
			if cell.Mark == diagram.Selected {
				selected = append(selected, at)
				return
			}
			other, place := source.Element(at)
			if other == "" {
				return
			}
			want, linked := 0.0, cell.Mark == diagram.Linked
			if other == "output" {
				trace := traces[s.Result.Offset(place...)]
				want = trace.Cell.Float
				if name != "" && linked != (name != "output" && meets(trace, map[string][]int{name: index})) {
					t.Errorf("on %s%v, output%v is linked: %v", name, index, place, linked)
				}
			} else {
				tensor, _ := s.Named(other)
				want = tensor.Data.Float(tensor.Offset(place...))
				// A copy in the padding is linked in place of its source.
				if name == "output" && (s.PadMode == ops.PadConstant || linked) &&
					linked != meets(traces[s.Result.Offset(index...)], map[string][]int{other: place}) {
					t.Errorf("on output%v, %s%v is linked: %v", index, other, place, linked)
				}
			}
			if !isShownAs(cell.Text, want, 0.006) {
				t.Errorf("%s%v is shown as %q, want %v", other, place, cell.Text, want)
			}
		})
		if !slices.Equal(selected, []diagram.Cursor{cursor}) {
			t.Fatalf("the cursor is %v, and %v are selected", cursor, selected)
		}
		if name == "output" {
			checkSubtotals(t, s, source, page, traces[s.Result.Offset(index...)])
		}
		cursor = source.(Shifter).Shift(all[r.IntN(len(all))], Axis(r.IntN(3)), r.IntN(3)-1)
	}
}

func isShownAs(text string, want, tolerance float64) bool {
	got, err := strconv.ParseFloat(strings.NewReplacer("− ", "-", "+ ", "", "= ", "").Replace(text), 64)
	if math.Abs(want) > math.MaxFloat32 { // The output's type may not hold it.
		return err == nil && math.Abs(got) > math.MaxFloat32/2
	}
	return err == nil && (math.Abs(got-want) <= tolerance*math.Abs(want)+1e-37 || math.IsNaN(got) && math.IsNaN(want))
}

func checkSubtotals(t *testing.T, s *explain.Subject, source Source, page *channelPage, trace *ref.Trace) {
	g := s.Geometry
	isDepthwise := g.Groups == g.Channels && g.Groups > 1
	if s.Operator.Is(catalog.Pooling) || isDepthwise || trace.Steps[trace.Gather].Name != "sum" {
		return
	}
	first, count := s.Reads(s.Logical(trace.At))
	var shown []int
	page.each(func(at diagram.Cursor, _ diagram.Cell) {
		if name, index := source.Element(at); name == "input" && index[1] >= first && index[1] < first+count {
			shown = append(shown, index[1])
		}
	})
	if shown = slices.Compact(shown); shown == nil { // Only slices of padding are in sight.
		return
	}
	want := make([]float64, min(len(shown)+1, count))
	for _, term := range trace.Terms {
		column := slices.Index(shown, s.Logical(term.At)[1])
		if column < 0 {
			column = len(shown)
		}
		want[column] += term.Value
	}
	total := trace.Steps[trace.Gather]
	if after := trace.Steps[trace.Gather+1:]; len(after) > 0 && after[0].Name == "bias" {
		bias, _ := s.Named("bias")
		want, total = append(want, bias.Data.Float(trace.Cell.Channel)), after[0]
	}
	want = append(want, total.Value)
	if total.Value != trace.Cell.Float && total != trace.Steps[len(trace.Steps)-1] {
		want = append(want, trace.Cell.Float)
	}
	got := strings.Split(strings.Join(page.results, " → "), " → ")
	agrees := func(text string, v float64) bool { return isShownAs(text, v, 0.0006) }
	if !slices.EqualFunc(got, want, agrees) {
		t.Errorf("output%v has the subtotals %q, want %v", trace.At, got, want)
	}
}

func TestTheClassroomDemoShowsEveryPlane(t *testing.T) {
	c := catalogtest.Example(t, "conv2d", "size=5", "channels=3", "filters=2", "stride=2", "padding=1", "has_bias=true")
	_, source := openChannelView(t, Channels, c)
	d := source.Draw(diagram.Frame{Cursor: source.Start(), Room: image.Pt(48, 20)})
	page := new(channelPage).read(d.Body)
	if len(page.grids) != 3+2*3+2 || len(page.results) != 3+1+1 || d.Notes != nil {
		t.Errorf("it has %d planes, the sum %q and the notes %q", len(page.grids), page.results, d.Notes)
	}
}

func TestChannelCosts(t *testing.T) {
	for _, test := range []struct {
		view           View
		settings, want string
	}{
		{Channels, "groups=1", "216 weights, 1,944 multiply-adds"},
		{Channels, "groups=2", "1/2 of a dense layer's cost; 108 weights, not 216; 972 multiply-adds, not 1,944"},
		{Channels, "kernel_size=1", "1/9 of a dense layer's cost with 3×3 taps; 24 weights, not 216; 600 "},
		{Separable, "groups=1", "28% of a dense layer's cost; 60 weights, not 216; 540 multiply-adds, not 1,944"},
	} {
		c := catalogtest.Example(t, "conv2d",
			"size=5", "kernel_size=3", "channels=4", "filters=6", "stride=1", "padding=valid", test.settings)
		_, source := openChannelView(t, test.view, c)
		if got := strings.Join(source.Draw(diagram.Frame{}).Facts, "; "); !strings.HasPrefix(got, test.want) {
			t.Errorf("%s with %s: got %q, want %q", test.view.Name, test.settings, got, test.want)
		}
	}
}

// TestSeparableIsADenseLayer folds the pair's weights into one kernel, with which ref must give the outputs shown.
func TestSeparableIsADenseLayer(t *testing.T) {
	for _, settings := range [][]string{
		{"conv2d", "channels=3", "filters=2", "has_bias=true", "stride=2", "padding=1", "pad_mode=reflect"},
		{"conv2d", "channels=2", "filters=3", "layout=nhwc", "batch=2", "flip=true"},
		{"conv", "axes=1", "channels=3", "filters=2"},
		{"conv", "axes=3", "size=3", "kernel_size=2", "channels=2", "filters=2", "layout=nhwc"},
		{"depthwise_conv2d", "channels=2", "multiplier=2"},
	} {
		s, source := openChannelView(t, Separable, catalogtest.Example(t, settings[0], settings[1:]...))
		v := source.(*separable)
		depthwise, pointwise := v.depthwise.tensors["kernel"], v.pointwise.tensors["kernel"]
		folded := s.Case
		if !v.ofDense {
			folded = catalogtest.Example(t, "conv2d",
				"size=5", "channels=2", "filters=4", "stride=1", "padding=same_upper")
			folded.Inputs = s.Case.Inputs
		}
		draft := catalog.Open(folded)
		draft.Put("kernel", nil)
		folded, err := draft.Case(func(catalog.Form) catalog.Rule {
			return func(kernel ops.AnyTensor, offset int, i []int) {
				own := v.depthwise.filtersOf(i[1])
				for filter := own.first; filter < own.end; filter++ {
					w := depthwise.Data.Float(depthwise.Offset(append([]int{filter, 0}, i[2:]...)...))
					kernel.SetFloat(offset, kernel.Float(offset)+w*pointwise.Data.Float(i[0]*pointwise.Shape[1]+filter))
				}
			}
		})
		if err != nil {
			t.Fatal(err)
		}
		want, _ := ref.Run(folded.Op, folded.Inputs...)
		outputs := 0
		pageAt(source, source.Start(), image.Pt(200, 100)).each(func(at diagram.Cursor, cell diagram.Cell) {
			if name, index := v.pointwise.Element(at); name == "output" && strings.HasPrefix(at.Grid, "pointwise") {
				outputs++
				if value := want.Float(s.Result.Offset(index...)); cell.Value != value {
					t.Errorf("%v: output%v is %v, want %v", settings, index, cell.Value, value)
				}
			}
			if at.At == (image.Point{}) && len(pageAt(source, at, image.Pt(26, 12)).grids) < 6 {
				t.Errorf("%v: on %v a step lacks a plane", settings, at)
			}
		})
		if outputs != s.Result.Shape.Len()/s.Geometry.Batch {
			t.Errorf("%v: %d outputs are shown", settings, outputs)
		}
	}
}

func TestStepsFillTheFiltersInTurn(t *testing.T) {
	s, source := openChannelView(t, Channels, catalogtest.Example(t, "conv2d", "channels=2", "filters=3"))
	for step := range source.Steps() {
		done := 0
		d := source.Draw(diagram.Frame{Cursor: source.Step(step), Unfinished: true, Room: image.Pt(60, 40)})
		new(channelPage).read(d.Body).each(func(at diagram.Cursor, cell diagram.Cell) {
			if name, _ := source.Element(at); name == "output" && cell.Kind != diagram.Pending {
				done++
			}
		})
		if _, index := source.Element(source.Step(step)); done != step+1 || s.Result.Shape.Offset(index...) != step {
			t.Errorf("step %d is on output%v, with %d outputs filled in", step, index, done)
		}
	}
}
