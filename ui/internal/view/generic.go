package view

import (
	"image"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// Generic returns the view of every operator that none of Kinds claims.
func Generic() Kind {
	unclaimed := slices.DeleteFunc(catalog.Names(), func(name string) bool {
		return slices.ContainsFunc(Kinds, func(k Kind) bool { return slices.Contains(k.Ops, name) })
	})
	return Kind{Name: "Other", Ops: unclaimed, New: func(host Host) View {
		v := &generic{}
		v.init(host, v.arrangeTensors, v.relateInput)
		return v
	}}
}

// generic shows any operator from its trace alone: its tensors, the terms of the selected output, and its steps.
type generic struct {
	board
	given []*pane // kept from one arrangement to the next, with their cursors and the focus
	// last is the latest trace. It keeps the same planes in sight while the one after an edit is on its way.
	last *explain.Cell
	// readers are traced once the cursor is on an input. They may be those of an earlier scene.
	readers *explain.Readers
	tracing bool
}

func (v *generic) arrangeTensors() {
	s, t, cursor := v.scene, v.theme, v.cursor()
	if v.trace != nil || !v.sameShapes() {
		v.last = v.trace
	}
	cursor.Cell = v.last
	v.panes = nil
	for _, tensor := range s.Given {
		planes := s.Planes(tensor, cursor)
		for _, plane := range planes {
			if len(v.given) == len(v.panes) {
				v.given = append(v.given, new(pane))
			}
			p := v.given[len(v.panes)]
			v.showPlane(p, strings.ToUpper(tensor.Name[:1])+tensor.Name[1:], plane)
			p.minor = tensor.Role.IsConstant() && tensor.Role != catalog.Weights
			if _, marked := p.marks.Links[v.output.Cursor]; marked {
				v.follow(p, v.output.Cursor, p.Keep)
			}
			if slice := plane.Slice(); slice != "" && s.Depths(cursor) > len(planes) {
				p.foot = widget.Text(t.Key, "{} ").Add(t.Muted, "%s", slice)
			} else if slice != "" {
				p.foot = widget.Text(t.Muted, "%s", slice)
			}
			v.panes = append(v.panes, p)
		}
	}
	v.panes = append(v.panes, &v.output)
}

// sameShapes reports whether the scene's tensors are stored like those in the panes.
func (v *generic) sameShapes() bool {
	var shown, now []catalog.Form
	for _, p := range v.panes[:max(len(v.panes)-1, 0)] {
		shown = append(shown, p.plane.Form)
	}
	for _, tensor := range v.scene.Given {
		now = append(now, tensor.Form)
	}
	same := func(a, b catalog.Form) bool {
		return a.Name == b.Name && a.Axes == b.Axes && slices.Equal(a.Shape, b.Shape)
	}
	return slices.EqualFunc(slices.CompactFunc(shown, same), now, same)
}

func (v *generic) Keys() keys.Table {
	return append(v.board.Keys(), v.termKey(), v.depthKey("input plane"))
}

func (v *generic) Draw(c canvas.Canvas, focused bool) {
	s := v.scene
	fact := widget.Text(v.theme.Muted, "%s.", s.Operator.Summary)
	v.draw(c, focused, story{v.explainBriefly, []widget.Line{fact}, []string{
		"The selected output is computed from the [bracketed] inputs. Each has the colour of its term. " +
			"Press ; to step through the terms, tab to see which outputs an input feeds, and e to change it.",
	}})
}

// explainBriefly writes as many terms as leave room for the steps after them.
func (v *generic) explainBriefly(room image.Point) []widget.Line {
	const fewest = 4
	for most := maxWritten; ; most /= 2 {
		if lines, fits := v.fitSum(room, most); fits || most <= fewest {
			return lines
		}
	}
}
