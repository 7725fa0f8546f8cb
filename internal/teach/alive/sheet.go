package alive

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/ops"
)

// Choice says what a sheet shows.
type Choice struct {
	Level int
	Side  Side
	// Difference shows the side's values less the model's own, where both are there.
	Difference bool
}

// Sheet is a level's feature maps, beside the input. It is a diagram.Source.
type Sheet struct {
	Choice // as it could be met

	net    *Network
	level  Level
	tensor ops.AnyTensor // the side's
	// shown is side, or side − own. Own is nil on the model's side, and if it cannot be compared.
	shown, side, own *planes
	scales           []diagram.Range // of each map
	input            *planes         // nil if it has no rows or columns
	inputScale       diagram.Range
	start            int    // an offset
	remark           string // why the choice could not be met
}

// Sheet computes a level. Where the port lacks it, it gives the model's own, and says so.
func (n *Network) Sheet(ctx context.Context, choice Choice) (s *Sheet, err error) {
	s = &Sheet{Choice: choice, net: n, level: n.Levels[choice.Level]}
	s.tensor, err = n.tensor(ctx, s.Level, s.Side)
	if err != nil && s.Side == Port {
		s.Side, s.remark = Own, "These are the model's own maps: "+words.Plain(err.Error())+"."
		s.tensor, err = n.tensor(ctx, s.Level, Own)
	}
	if err != nil {
		return nil, n.uncomputable(s.Level, err)
	}
	s.side = s.planesOf(s.tensor)
	s.compare(ctx)
	s.Difference = s.Difference && s.own != nil
	s.shown = s.side
	if s.Difference {
		s.shown = s.side.minus(s.own)
	}
	s.scales = s.shown.scales(s.Difference)
	if s.own != nil {
		s.start = s.side.minus(s.own).largest(0, len(s.side.maps), s.side.bounds())
	} else {
		s.start = s.shown.highlight(0)
	}
	source := n.Levels[s.level.source]
	if t := n.store.given[source.value]; t != nil && source.placement.Axes[2] >= 0 {
		s.input = planesOf(t, source.placement.Axes)
		s.inputScale = s.input.valueRange()
	}
	return s, ctx.Err()
}

// planesOf also takes a port's tensor of a wrong shape, whose cells are then not traced.
func (s *Sheet) planesOf(t ops.AnyTensor) *planes {
	shape := t.Spec().Shape
	if !slices.Equal(shape, s.level.Shape) {
		s.level.traced, s.level.field.Why = false, "the port's shape is not known to be the model's"
	}
	if len(shape) != len(s.level.Shape) {
		return planesOf(t, usualAxes(shape, s.net.layoutOf(shape)))
	}
	return planesOf(t, s.level.placement.Axes)
}

// compare fetches the model's own values, if the sheet has others.
func (s *Sheet) compare(ctx context.Context) {
	if s.Side == Own {
		return
	}
	own, err := s.net.tensor(ctx, s.Level, Own)
	switch {
	case err != nil:
		s.remark = "The model's own maps cannot be computed: " + words.Plain(err.Error()) + "."
	case !slices.Equal(own.Spec().Shape, s.side.shape):
		s.remark = fmt.Sprintf("The port has %v, and the model %v.", s.side.shape, own.Spec().Shape)
	default:
		s.own = planesOf(own, s.side.axes)
	}
}

const mapID = "map "

func cursorOn(m int, at image.Point) diagram.Cursor {
	return diagram.Cursor{Grid: mapID + strconv.Itoa(m), At: at}
}

// place returns the map and the cell nearest to a cursor.
func (s *Sheet) place(c diagram.Cursor) (m int, at image.Point) {
	m, _ = strconv.Atoi(strings.TrimPrefix(c.Grid, mapID)) // Any other grid stands for the first map.
	return clamp(m, len(s.shown.maps)), diagram.Nearest(c.At, s.shown.bounds())
}

func clamp(i, count int) int { return max(min(i, count-1), 0) }

// Offset returns that of the cell under a cursor, in the level's tensor.
func (s *Sheet) Offset(c diagram.Cursor) int {
	offset, _ := s.shown.offset(s.place(c))
	return offset
}

// At returns the cursor on the cell at an index. Two numbers are a row and a column of the first map.
func (s *Sheet) At(index []int) (diagram.Cursor, error) {
	shape := s.shown.shape
	if len(index) == 2 && len(shape) != 2 && image.Pt(index[1], index[0]).In(s.shown.bounds()) {
		return cursorOn(0, image.Pt(index[1], index[0])), nil
	}
	fits := len(index) == len(shape)
	for axis, i := range index {
		fits = fits && i >= 0 && i < shape[axis]
	}
	if !fits {
		return diagram.Cursor{}, fmt.Errorf("%s is no cell of %s, which is %v", words.List(index), s.level.Name, shape)
	}
	return cursorOn(s.shown.locate(shape.Offset(index...))), nil
}

// Next steps a cursor by some maps. Among signals that is by rows, and in a list by cells.
func (s *Sheet) Next(c diagram.Cursor, step int) diagram.Cursor {
	m, at := s.place(c)
	switch s.shown.form {
	case signals:
		at.Y += step
	case list:
		return cursorOn(s.shown.locate(clamp(s.Offset(c)+step, s.shown.count)))
	}
	return cursorOn(s.place(cursorOn(m+step, at)))
}

// Follow returns the cursor over the same part of the input as one on another sheet.
func (s *Sheet) Follow(from *Sheet, c diagram.Cursor) diagram.Cursor {
	if from == nil || from.shown.form != s.shown.form || s.shown.form == list && from.Level != s.Level {
		return s.Start()
	}
	m, at := from.place(c)
	old, size := from.shown.bounds().Max, s.shown.bounds().Max
	at = image.Pt((2*at.X+1)*size.X/(2*old.X), (2*at.Y+1)*size.Y/(2*old.Y))
	return cursorOn(s.place(cursorOn(m, at)))
}

// Start implements diagram.Source: it is on the largest difference, or else on a large value of the first map.
func (s *Sheet) Start() diagram.Cursor { return cursorOn(s.shown.locate(s.start)) }

// Steps implements diagram.Source. An animation visits the maps, each at a large value.
func (s *Sheet) Steps() int { return len(s.shown.maps) }

// Step implements diagram.Source.
func (s *Sheet) Step(m int) diagram.Cursor { return cursorOn(s.shown.locate(s.shown.highlight(m))) }

// scales gives each map its own range, or all of them one. If any map has a negative value, every scale diverges.
func (p *planes) scales(shared bool) []diagram.Range {
	scales, whole := make([]diagram.Range, len(p.maps)), diagram.Range{}
	p.each(0, len(p.maps), func(m, offset int) { scales[m].Include(p.value(offset)) })
	for _, s := range scales {
		whole = whole.Union(s)
	}
	for m, s := range scales {
		if shared {
			s = whole
		}
		if whole.Low < 0 || shared {
			s = s.Symmetric()
		}
		scales[m] = s
	}
	return scales
}
