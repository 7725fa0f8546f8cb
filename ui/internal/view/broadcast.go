package view

import (
	"image"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/broadcast"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

func newStretch(host Host) View {
	v := &stretch{}
	v.init(host, v.arrangeOperands, v.relateUses)
	return v
}

// stretch shows elementwise operands, each laid over the output's shape.
type stretch struct {
	board
	operands [6]pane
	layouts  []broadcast.Layout // of each over the output
}

// operandLink spreads the operands over the link colours.
func operandLink(i int) int { return 4*i + 6 }

func (v *stretch) arrangeOperands() {
	v.panes, v.layouts = nil, nil
	for i, given := range v.scene.Given {
		p, operand := &v.operands[i], v.scene.Tensors[given.Name]
		p.show(given.Name, operand, nil)
		stored := image.Rectangle{Max: p.Size}
		layout := broadcast.Stretch(operand.Shape, v.scene.Output.Shape)
		offset := func(at image.Point) (offset int) {
			for axis, position := range v.output.index(at) {
				offset += position * layout.Strides[axis]
			}
			return offset
		}
		p.editable, p.Size = true, v.output.Size
		p.index = func(at image.Point) []int { return operand.Shape.Index(offset(at)) }
		v.follow(p, v.output.Cursor, image.Rectangle{})
		p.Cell = func(at image.Point) widget.Cell {
			t := v.theme
			cell := valueCell(t, operand, offset(at))
			feeds := v.trace != nil && v.aside == nil && slices.Equal(p.index(at), v.trace.Terms[i].Source)
			switch {
			case feeds && at.In(stored):
				return linked(t, cell, operandLink(i))
			case feeds && at == v.output.Cursor:
				cell.Mark, cell.Style = widget.Linked, t.LinkText(operandLink(i))
			case !at.In(stored):
				cell.Mark, cell.Style = widget.Copy, t.Faint
			}
			return cell
		}
		v.panes, v.layouts = append(v.panes, p), append(v.layouts, layout)
	}
	v.panes = append(v.panes, &v.output)
}

func (v *stretch) Draw(c canvas.Canvas, focused bool) {
	v.draw(c, focused, story{v.explainOperands, v.swapFacts(), []string{
		"Shapes align at the right. An axis of length 1 repeats, with stride 0: " +
			"the copies in (parentheses) take no memory. Press b for other shapes of b.",
		"Neighbouring axes that step evenly collapse into one, written (lengths):(strides). " +
			"What is left is the operand's class, which gives its offset for the output's flat index i.",
		"If the last axis is 4, the output can be an Image2DPack4 texture, with a pixel for each four elements. " +
			"Its leading axes number the rows and never collapse with the rest, so the classes differ.",
	}})
}

func (v *stretch) explainOperands(room image.Point) []widget.Line {
	t := v.theme
	rows := [][]widget.Line{widget.Texts(t.Faint, "feeds it", "shape", "strides", "collapsed", "class", "offset")}
	for i, term := range v.trace.Terms {
		operand, layout := v.operands[i].tensor, v.layouts[i]
		value := operand.Text(operand.Offset(term.Source...))
		class := broadcast.Classify(layout.Collapse())
		rows = append(rows, []widget.Line{
			widget.Text(t.LinkText(operandLink(i)), "%s%s = %s", operand.Name, words.List(term.Source), value),
			widget.Text(t.Text, "%v", operand.Shape),
			widget.Text(t.Text, "(%s)", strings.Trim(words.List(layout.Strides), "[]")),
			widget.Text(t.Text, "%v", layout.Collapse()),
			widget.Text(t.Strong, "%v", class.Kind),
			widget.Text(t.Muted, "%s", class.Formula()),
		})
	}
	table := widget.Table(2, rows...)
	if widget.Widest(table) > room.X {
		for i, row := range rows {
			rows[i] = row[:len(row)-1]
		}
		table = widget.Table(1, rows...)
	}
	lines := append(v.explainSum(room), table...)
	return append(lines, v.imageClasses(under(room, lines))...)
}

// imageClasses lists the operands' classes in Image2DPack4, if the output is made of pixels.
// It leaves out their layouts if a line for each would crowd out the facts.
func (v *stretch) imageClasses(room image.Point) []widget.Line {
	t := v.theme
	var rows [][]widget.Line
	brief := widget.Texts(t.Faint, "as Image2DPack4")
	for i, operand := range v.scene.Given {
		name := widget.Text(t.LinkText(operandLink(i)), "%s ", operand.Name)
		texture, ok := v.layouts[i].AsImage()
		if !ok {
			return nil
		}
		rows = append(rows, []widget.Line{
			name.Add(t.Faint, "as Image2DPack4"),
			widget.Text(t.Text, "%v", texture.Collapsed),
			widget.Text(t.Strong, "%v", texture.Class),
		})
		brief = append(brief, name.Add(t.Strong, "%v", texture.Class))
	}
	if len(rows) >= room.Y {
		return widget.Flow(room.X, 2, brief...)
	}
	return widget.Table(2, rows...)
}

// swapFacts says in which order a fused loop takes the operands of fma3 and fma4.
func (v *stretch) swapFacts() []widget.Line {
	t := v.theme
	if mode := v.scene.Case.Op.(*ops.Elemwise).Mode; mode != ops.FMA3 && mode != ops.FMA4 {
		return []widget.Line{widget.Text(t.Muted, "flat index i = %d of the output %v", v.Selected(), v.scene.Output.Shape)}
	}
	var layouts []broadcast.Layout
	for _, layout := range v.layouts {
		layouts = append(layouts, layout.Collapse())
	}
	text := "the layouts suit a fused loop as they stand"
	switch order, fused := broadcast.OrderFMA(layouts...); {
	case !fused:
		text = "no order of a and b suits a fused loop of two layouts"
	case order[0] != 0:
		text = "a and b swap places, so that the layouts suit a fused loop"
	}
	return widget.Texts(t.Text, text)
}
