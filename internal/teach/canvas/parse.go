package canvas

import (
	"image/color"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// Parse reads lines of text with style codes, as ANSI and `tmux capture-pane -e`
// write them. A style carries over from one line to the next.
func Parse(text string) Canvas {
	styled := uv.NewStyledString(strings.TrimSuffix(text, "\n"))
	c := New(styled.WcWidth(), styled.Height())
	for y, line := range styled.Lines(ansi.WcWidth) {
		x := 0
		for _, cell := range line {
			s := cell.Style
			x = c.Write(x, y, cell.Content, Style{
				FG: colorOf(s.Fg), BG: colorOf(s.Bg),
				Bold: s.Attrs&uv.AttrBold != 0, Underline: s.Underline != uv.UnderlineNone, Reverse: s.Attrs&uv.AttrReverse != 0,
			})
		}
	}
	return c
}

func colorOf(c color.Color) Color {
	if c == nil {
		return 0
	}
	r, g, b, _ := c.RGBA()
	return RGB(r>>8<<16 | g>>8<<8 | b>>8)
}
