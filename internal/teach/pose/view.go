package pose

import (
	"context"
	"image"
	"iter"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
	"github.com/opexplorer/opexplorer/internal/teach/views"
)

// view is the picture of a step that names one of package views. Beside the view's
// own grids it has any plane that the question needs and they lack.
type view struct {
	*subject
	source views.Source
	name   string
}

// canVeil reports whether a view can pose a question. Every view shows the output's size and the padding,
// and two show no output of the case. The question then has the usual picture, and only its answer the view.
func canVeil(name string, step lesson.Step) bool {
	if asksNumber(step) {
		return name != views.Separable.Name && name != views.Wiring.Name
	}
	return predicts(step, lesson.Parameters, lesson.MultiplyAdds)
}

func openView(ctx context.Context, c *subject, name string) (picture, error) {
	chosen, err := views.Choose(name, c.Subject)
	if err != nil {
		return nil, err
	}
	v := view{subject: c, name: name}
	if name == views.Window.Name {
		v.source, err = views.OpenWindow(ctx, c.Subject, c.start, nil)
	} else {
		v.source, err = chosen.Open(ctx, c.Subject)
	}
	return v, err
}

// Start is on the selected output. A stamp belongs to an input, so that view starts there unless a cell is chosen.
func (v view) Start() diagram.Cursor {
	if v.name == views.Stamps.Name && v.step.Question == nil && v.step.Offset == 0 {
		return v.source.Start()
	}
	return v.Find(v.start)
}

func (v view) Steps() int                       { return v.source.Steps() }
func (v view) Step(i int) diagram.Cursor        { return v.source.Step(i) }
func (v view) Find(output []int) diagram.Cursor { return v.source.Find(output) }

func (v view) Element(at diagram.Cursor) (tensor string, index []int) { return v.source.Element(at) }

func (v view) selected(at diagram.Cursor) []int {
	if name, index := v.Element(at); name == outputName {
		return slices.Clone(index)
	}
	return slices.Clone(v.start)
}

func (v view) facts() []string {
	if asksCount(v.step) {
		return append(v.shapeFacts(), v.settings()...)
	}
	return v.settings()
}

// drafts tells the view of less and less room, along each axis on which it juts out.
func (v view) drafts(on diagram.Frame, room image.Point) iter.Seq[draft] {
	const tries = 8
	return func(yield func(draft) bool) {
		for range tries {
			on.Dots = on.Room.Mul(2)
			d := v.draft(on)
			if !yield(d) || v.name == views.Window.Name { // That one is shaded to fit.
				return
			}
			size := diagram.LeastSize(d.body)
			if size.X > room.X {
				on.Room.X = max(on.Room.X*4/5, 1)
			}
			if size.Y > room.Y {
				on.Room.Y = max(on.Room.Y*4/5, 1)
			}
		}
	}
}

func (v view) draft(on diagram.Frame) draft {
	drawn := v.source.Draw(on)
	d := draft{body: replaced(drawn.Body, withoutSlices)}
	var lacking []diagram.Part
	if asksNumber(v.step) && canVeil(v.name, v.step) {
		lacking = v.lacking(v.frame(v.selected(on.Cursor)), d.body)
	}
	if v.veiled {
		d.body = v.veil(d.body, on.Cursor)
	} else {
		d.notes = drawn.Notes
	}
	if len(lacking) > mostPlanes {
		lacking, d.partial = lacking[:mostPlanes], true
	}
	if lacking != nil {
		d.body = diagram.Row(diagram.Table(slices.Collect(slices.Chunk(lacking, (len(lacking)+1)/2))), d.body)
	}
	return d
}

// withoutSlices rewrites a caption such as [0,2,:,:] as "plane 0,2".
func withoutSlices(part diagram.Part) diagram.Part {
	g, isGrid := part.(*diagram.Grid)
	if !isGrid || !strings.HasPrefix(g.Caption, "[") {
		return part
	}
	slice, _, _ := strings.Cut(g.Caption, "]")
	plainer := *g
	plainer.Caption = "plane " + strings.Trim(strings.NewReplacer(":,", "", ",:", "").Replace(slice), "[,")
	return &plainer
}

// lacking draws the planes that the selected output needs, and of which the view leaves out a number.
func (v view) lacking(f *frame, body diagram.Part) (grids []diagram.Part) {
	type element struct {
		name   string
		offset int
	}
	seen := map[element]bool{}
	for g := range diagram.Grids(body) {
		if g.ID == "" || diagram.Area(g.Bounds) > mostWhole || v.isResult(g) {
			continue
		}
		for at := range diagram.Points(g.Bounds) {
			name, index := v.Element(diagram.Cursor{Grid: g.ID, At: at})
			if t, given := v.Named(name); given && index != nil {
				offset := t.Offset(index...)
				if g.Cell(at).Text == explain.Element(t.Data, offset, explain.Exact) {
					seen[element{name, offset}] = true
				}
			}
		}
	}
	for _, t := range v.Given {
		for _, n := range f.needs(t) {
			for at := range diagram.Points(n.cells) {
				if source := n.Source(at); source != nil && !seen[element{t.Name, t.Offset(source...)}] {
					const mostCells = 36
					g := f.givenGrid(n, diagram.Area(n.Bounds) > mostCells, false)
					g.ID = ""
					grids = append(grids, g)
					break
				}
			}
		}
	}
	return grids
}

func (v view) lines(at diagram.Cursor) []explain.Line {
	name, index := v.Element(at)
	compares := v.name == views.Coordinates.Name
	switch {
	case asksCount(v.step):
		return v.counting()
	case name == outputName && !compares:
		return v.frame(index).arithmetic()
	}
	lines := v.source.Draw(diagram.Frame{Cursor: at, Room: Screen}).Lines
	t, given := v.Named(name)
	if !given || index == nil {
		return lines
	}
	old, place := name+words.List(t.Stored(index)), name+" at "+v.place(t, index)
	for i, line := range lines {
		lines[i] = slices.Clone(line)
		for j, run := range line {
			if value, found := strings.CutPrefix(run.Text, old+" = "); found && !strings.Contains(value, " ") {
				run.Text = "The " + place + ", which is " + value + ","
			}
			lines[i][j].Text = strings.ReplaceAll(run.Text, old, place)
		}
	}
	return lines
}
