package views

import (
	"image"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops/ref"
)

var backwardCases = []string{
	"conv2d channels=2 filters=2 batch=2 has_bias=true size=4 stride=1 activation=relu",
	"conv2d channels=4 filters=2 groups=2 layout=nhwc kernel_layout=hwio dilation=2 flip=true size=5",
	"conv2d size=3x4 stride=1 padding=2 pad_mode=reflect filters=2",
	"conv2d size=1 padding=1 pad_mode=wrap layout=nhwc",
	"depthwise_conv2d channels=2 multiplier=2 layout=nhwc kernel_layout=hwio size=4 pad_mode=edge padding=1",
	"mask_conv size=4",
	"conv padding=1 pad_mode=symmetric",
	"conv axes=3 size=3 kernel_size=2 padding=1 pad_mode=reflect",
	"conv axes=3 size=2 kernel_size=2 padding=1",
	"conv_transpose2d padding=1 channels=2 filters=2 has_bias=true",
	"conv_transpose axes=3 size=2 kernel_size=2",
	"max_pool2d window=3 stride=1 padding=1 layout=nhwc channels=2",
	"max_pool", "max_pool axes=3 size=3 window=2 stride=1", "avg_pool2d", "avg_pool",
	"pad pad_mode=reflect", "pad padding=[[-1,2],[1,0]]", "pad layout=nc4hw4 channels=5 pad_mode=wrap",
	"matmul transpose_a=true transpose_b=true a_batch=2 has_bias=true", "matmul has_kernel=true a_vector=true",
	"resize interpolation=cubic", "resize",
	"elemwise", "elemwise mode=mul", "elemwise mode=max", "elemwise mode=tanh", "elemwise mode=where",
	"elemwise mode=fma4 b_shape=scalar",
}

// eachGradient opens the view on the gradient of every tensor of every case.
func eachGradient(t *testing.T, check func(t *testing.T, v *backward)) {
	for _, text := range backwardCases {
		fields := strings.Fields(text)
		o, _ := catalog.Lookup(fields[0])
		d := catalog.Open(o.Example())
		for _, setting := range fields[1:] {
			name, value, _ := strings.Cut(setting, "=")
			if err := d.Set(name, value); err != nil {
				t.Fatal(text, err)
			}
		}
		forward, err := d.Case(catalog.Readable)
		if err != nil {
			t.Fatal(text, err)
		}
		for _, form := range slices.DeleteFunc(d.Forms(), func(f catalog.Form) bool { return f.Role == catalog.Mask }) {
			t.Run(text+" "+form.Name, func(t *testing.T) {
				c, err := catalog.Turned(forward, form.Name, limit.Limits{})
				if err != nil {
					t.Fatal(err)
				}
				s, _ := explain.Open(c, explain.Terminal)
				source, err := Backward.Open(t.Context(), s)
				if err != nil {
					t.Fatal(err)
				}
				check(t, source.(*backward))
			})
		}
	}
}

func gridsWithin(part diagram.Part) (grids []*diagram.Grid) {
	switch part := part.(type) {
	case *diagram.Grid:
		return []*diagram.Grid{part}
	case diagram.Table:
		for _, inner := range slices.Concat(part...) {
			grids = append(grids, gridsWithin(inner)...)
		}
	}
	return grids
}

// markedCells returns the values of a grid's cells that have a mark, by their links.
func markedCells(g *diagram.Grid, mark diagram.Mark) (byLink map[int]float64, total float64) {
	byLink = map[int]float64{}
	for i := range g.Bounds.Dx() * g.Bounds.Dy() {
		if c := g.Cell(g.Bounds.Min.Add(image.Pt(i%g.Bounds.Dx(), i/g.Bounds.Dx()))); c.Mark == mark {
			byLink[c.Link], total = c.Value, total+c.Value
		}
	}
	return byLink, total
}

// colouredSum is what a reader gets who multiplies the cells of one colour in each row, and adds all up.
func colouredSum(v *backward, s *backwardSum) (total float64) {
	for i := range s.rows {
		grids := gridsWithin(diagram.Row(v.drawRow(s, i, nil)...))
		grids = slices.DeleteFunc(grids, func(g *diagram.Grid) bool {
			return g.Title == v.of || g.Title == "largest input" // They only show where the slopes come from.
		})
		products, _ := markedCells(grids[0], diagram.Linked)
		for link, product := range products {
			for _, other := range grids[1:] {
				factors, _ := markedCells(other, diagram.Linked)
				product *= factors[link]
			}
			total += product
		}
	}
	return total
}

func TestBackwardShowsTheNumbersOfRef(t *testing.T) {
	eachGradient(t, func(t *testing.T, v *backward) {
		want, _ := ref.Run(v.Case.Op, v.Case.Inputs...)
		for step := 0; step < v.Steps(); step += 1 + v.Steps()/24 {
			cursor := v.Step(step)
			_, index := v.Element(cursor)
			near := func(what string, got float64) {
				if value := want.Float(v.Result.Offset(index...)); math.Abs(got-value) > 1e-3*max(math.Abs(value), 1) {
					t.Errorf("at %v %s is %v, and ref gives %v", index, what, got, value)
				}
			}
			d := v.Draw(diagram.Frame{Cursor: cursor, Room: image.Pt(48, 20)})
			grids := gridsWithin(d.Body)
			_, selected := markedCells(grids[len(grids)-1], diagram.Selected)
			near("the selected cell", selected)
			for _, run := range slices.Backward(d.Lines[len(d.Lines)-1]) {
				if written, err := strconv.ParseFloat(run.Text, 64); err == nil {
					near("the end of the sum", written)
					break
				}
			}
			switch {
			case !v.folds():
				near("the sum of the coloured cells", colouredSum(v, v.last))
			case v.forward.Deep == nil:
				_, copies := markedCells(grids[len(grids)-2], diagram.Selected)
				near("the sum of the copies before folding", copies)
			}
		}
	})
}

func TestBackwardNamesTheCellsUnderItsCursor(t *testing.T) {
	eachGradient(t, func(t *testing.T, v *backward) {
		for _, g := range gridsWithin(v.Draw(diagram.Frame{Cursor: v.Start(), Room: image.Pt(60, 40)}).Body) {
			at := g.Bounds.Max.Sub(image.Pt(1, 1))
			name, index := v.Element(diagram.Cursor{Grid: g.ID, At: at})
			if tensor, given := v.tensors[name]; given && g.ID != "" {
				if got, want := g.Cell(at).Value, tensor.Data.Float(tensor.Offset(index...)); got != want {
					t.Errorf("%s shows %v for %s%v, which is %v", g.ID, got, name, index, want)
				}
			}
		}
		for _, id := range []string{"", "output 99999 0", "upstream -4 77"} {
			if d := v.Draw(diagram.Frame{Cursor: diagram.Cursor{Grid: id, At: image.Pt(-9, 99)}}); d.Body == nil {
				t.Errorf("the cursor %q has no picture", id)
			}
		}
	})
}

func TestTheRoutesOfAMaxPoolAreThoseOfRef(t *testing.T) {
	eachGradient(t, func(t *testing.T, v *backward) {
		for step := 0; step < v.Steps() && v.takesMaximum() && v.forward.Deep == nil; step++ {
			s, _, _ := v.selected(v.Step(step))
			routes, _ := v.routes(s)
			for _, r := range routes {
				adds := slices.ContainsFunc(s.terms, func(t backwardTerm) bool { return slices.Equal(t.upstream, r.output) })
				if adds != slices.Equal(r.winner, s.index) {
					t.Errorf("window %v is said to go to %v, and ref differs at %v", r.output, r.winner, s.index)
				}
			}
		}
	})
}
