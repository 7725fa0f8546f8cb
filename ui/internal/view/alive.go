package view

import (
	"context"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/teach/alive"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui/internal/display"
)

// AliveHost is what the Network view may ask of the program around it.
type AliveHost interface {
	Host
	// OpenCaseAt is OpenCase, with the output at an offset selected. With −1 it is the worst cell of its Got.
	OpenCaseAt(c ops.Case, offset int)
	// Tell shows a message until the next key.
	Tell(text string)
}

// Alive is the Network view: a list of layers, and the chosen one's real activations.
type Alive struct {
	host AliveHost
	ctx  context.Context
	net  *alive.Network

	wanted showing
	inList bool // the arrows choose a layer
	moved  bool // the user has chosen a layer

	display display.Display
	shown   showing        // what the display holds
	source  diagram.Source // nil while it holds nothing, or err says why
	err     error
	// sheet is the last that was shown, and cell the cursor on it. They outlast a Border.
	sheet   *alive.Sheet
	cell    diagram.Cursor
	seeking bool // the wanted sheet is to open on its largest difference

	loading, surveying context.CancelFunc // nil unless that work is running
	survey             *alive.Survey      // of the wanted side, once it is ready
	report             *alive.Report      // on the port, once it is ready

	layerList
}

// showing is a level in one of the ways to show it.
type showing struct {
	level int
	side  alive.Side
	view  alive.View
}

// modelView shows the model's own maps in place of a port's.
const modelView alive.View = "model"

func (s showing) choice() alive.Choice {
	if s.view == modelView {
		return alive.Choice{Level: s.level}
	}
	return alive.Choice{Level: s.level, Side: s.side, Difference: s.view == alive.DifferenceView}
}

// NewAlive starts on a network's first layer, and starts to check its port at a precision, which may be empty.
func NewAlive(ctx context.Context, host AliveHost, n *alive.Network, view alive.View, precision string,
) (*Alive, error) {
	side, err := n.SideFor(view)
	if err != nil {
		return nil, err
	}
	v := &Alive{host: host, ctx: ctx, net: n, inList: true, display: display.Display{Theme: host.Theme()}}
	v.wanted.level = n.First()
	v.setSide(side, view)
	if n.HasPort() {
		host.Compute(func(limit.Limits) func() {
			report, err := n.Check(ctx, precision)
			return func() { v.checked(report, err) }
		})
	}
	return v, nil
}

// checked lands on the first wrong layer, unless the user has gone elsewhere meanwhile.
func (v *Alive) checked(report *alive.Report, err error) {
	if err != nil {
		v.host.Refuse(err.Error())
		return
	}
	v.report = report
	v.host.Tell(report.Summary)
	if !v.moved && report.First >= 0 {
		v.goToWrong(report.First)
	}
}

// goToWrong shows the port's maps of a level, at the cell that differs most.
func (v *Alive) goToWrong(level int) {
	v.wanted.level, v.seeking, v.shown.view = level, true, ""
	if v.wanted.side != alive.Port {
		v.setSide(alive.Port, alive.MapsView)
	}
	v.load()
}

// setSide shows a side, and starts to survey it if it is a padding mode.
func (v *Alive) setSide(side alive.Side, view alive.View) {
	if v.surveying != nil {
		v.surveying()
	}
	v.wanted.side, v.wanted.view, v.survey, v.surveying = side, view, nil, nil
	v.load()
	if !v.repadded() {
		return
	}
	ctx, cancel := context.WithCancel(v.ctx)
	v.surveying = cancel
	v.host.Compute(func(limit.Limits) func() {
		survey, _ := v.net.Survey(ctx, side) // It fails only if ctx ends.
		return func() {
			if ctx.Err() == nil {
				cancel()
				v.survey, v.surveying = survey, nil
				v.load()
			}
		}
	})
}

func (v *Alive) repadded() bool { return slices.Contains(v.net.Paddings, v.wanted.side) }

// load computes what is wanted. One computation runs at a time, and a stale one is cut short.
func (v *Alive) load() {
	wanted, survey := v.wanted, v.survey
	if v.loading != nil {
		v.loading()
		return
	}
	if wanted == v.shown || wanted.view == alive.PaddingView && survey == nil {
		return
	}
	ctx, cancel := context.WithCancel(v.ctx)
	v.loading = cancel
	v.host.Compute(func(limit.Limits) func() {
		var source diagram.Source
		var err error
		if wanted.view == alive.PaddingView {
			source, err = v.net.Border(ctx, survey, wanted.level)
		} else {
			source, err = v.net.Sheet(ctx, wanted.choice())
		}
		finished := err == nil || ctx.Err() == nil
		return func() {
			cancel()
			v.loading = nil
			if finished {
				v.show(wanted, source, err)
			}
			if v.ctx.Err() == nil {
				v.load()
			}
		}
	})
}

// show keeps the cursor over the same part of the input.
func (v *Alive) show(s showing, source diagram.Source, err error) {
	v.shown, v.source, v.err = s, nil, err
	if err != nil {
		return
	}
	v.source = source
	sheet, isSheet := source.(*alive.Sheet)
	if !isSheet {
		v.display.Show(source, source.Start())
		return
	}
	v.sheet, v.cell = sheet, sheet.Follow(v.sheet, v.cell)
	if v.seeking && s == v.wanted {
		v.cell, v.seeking = sheet.Start(), false
	}
	v.display.Show(sheet, v.cell)
}

func (v *Alive) onSheet() bool { return v.sheet != nil && v.source == v.sheet }

func (v *Alive) openLayer() {
	wanted, last, cell, report := v.wanted, v.sheet, v.cell, v.report
	choice := wanted.choice()
	v.host.Compute(func(limit.Limits) func() {
		offset := 0
		if sheet, err := v.net.Sheet(v.ctx, choice); err == nil { // Otherwise Case says why not.
			offset = sheet.Offset(sheet.Follow(last, cell))
		}
		c, offset, err := v.net.Case(v.ctx, choice.Level, choice.Side, offset, report)
		if choice.Side == alive.Port && report != nil && report.Verdicts[choice.Level].Wrong && c.Got != nil {
			offset = -1
		}
		return func() {
			switch {
			case v.wanted != wanted:
			case err != nil:
				v.host.Refuse(err.Error())
			default:
				v.host.OpenCaseAt(c, offset)
			}
		}
	})
}
