package theme

import (
	"github.com/charmbracelet/colorprofile"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
)

// Terminal is what a terminal can show. The zero value is a modern, dark one.
type Terminal struct {
	Light  bool
	Colors colorprofile.Profile
	ASCII  bool
}

// New returns the theme for a terminal.
func New(terminal Terminal) *Theme {
	t := trueColor(terminal.Light)
	switch terminal.Colors {
	case colorprofile.ANSI256:
		t.shadeFromTheCube(terminal.Light)
	case colorprofile.ANSI:
		return basic(terminal.Light)
	case colorprofile.ASCII, colorprofile.NoTTY:
		return plain()
	}
	t.Shades = !terminal.ASCII
	return t
}

// shadeFromTheCube picks shades that 256 colours have. Rounding a smooth blend
// to them would jump between hues.
func (t *Theme) shadeFromTheCube(light bool) {
	ink, rgb := t.positive[0].FG, canvas.RGB
	t.Muted.FG, t.Faint.FG = rgb(0xa8a8a8), rgb(0x767676)
	t.positive = shaded(ink, rgb(0x262626), rgb(0x303030), rgb(0x005f87), rgb(0x005faf))
	t.negative = shaded(ink, rgb(0x262626), rgb(0x303030), rgb(0x875f00), rgb(0xaf5f00))
	if light {
		t.Muted.FG, t.Faint.FG = rgb(0x585858), rgb(0x8a8a8a)
		t.positive = shaded(ink, rgb(0xeeeeee), rgb(0xe4e4e4), rgb(0xafd7ff), rgb(0x87afff))
		t.negative = shaded(ink, rgb(0xeeeeee), rgb(0xe4e4e4), rgb(0xffd7af), rgb(0xffaf5f))
	}
}

// plain has only bold, underline and reverse.
func plain() *Theme {
	bold, reverse, none := canvas.Style{Bold: true}, canvas.Style{Reverse: true}, []canvas.Style{{}}
	return &Theme{
		Strong: bold, Focus: bold, Key: bold, Bad: bold, Live: bold,
		Selected: canvas.Style{Bold: true, Reverse: true}, Wrong: reverse,
		negative: none, positive: none, linkCells: []canvas.Style{bold}, linkTexts: none,
	}
}

// basic has the terminal's own 16 colours, which are too few to shade values.
func basic(light bool) *Theme {
	const black, red, green, yellow, blue, magenta, cyan, white, bright = 0, 1, 2, 3, 4, 5, 6, 7, 8
	text := func(color int) canvas.Style { return canvas.Style{FG: canvas.Basic(color)} }
	fill := func(color int) canvas.Style { return canvas.Style{FG: canvas.Basic(black), BG: canvas.Basic(color)} }
	accent, warm, lift := bright+cyan, bright+yellow, bright
	if light {
		accent, warm, lift = blue, magenta, 0
	}
	t := plain()
	t.Faint, t.Border = text(bright+black), text(bright+black)
	t.Note, t.Good, t.Warning = text(lift+magenta), text(accent), text(warm)
	t.Focus.FG, t.Selected.FG = canvas.Basic(accent), canvas.Basic(accent)
	t.Key.FG, t.Bad.FG = canvas.Basic(warm), canvas.Basic(lift+red)
	t.Live, t.Wrong = fill(green), canvas.Style{FG: canvas.Basic(bright + white), BG: canvas.Basic(red), Bold: true}
	t.negative = []canvas.Style{{}, text(warm)}
	t.linkCells = []canvas.Style{fill(cyan), fill(yellow), fill(bright + magenta), fill(green)}
	t.linkTexts = []canvas.Style{text(lift + cyan), text(lift + yellow), text(lift + magenta), text(lift + green)}
	return t
}
