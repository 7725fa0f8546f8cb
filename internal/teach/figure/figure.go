// Package figure draws any diagram on a 16:9 slide. A frame is laid out once, as
// boxes and texts, and then written as SVG, PNG or GIF. It knows nothing of operators.
package figure

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// The defaults of Options.
const (
	DefaultWidth = slideWidth
	DefaultDelay = 700 * time.Millisecond
)

// Options are the choices that a source leaves open. The zero value works.
type Options struct {
	Cursor *diagram.Cursor // of a still; nil means the source's Start
	Title  string          // in place of the diagram's
	Dark   bool            // light on dark
	Width  int             // in pixels
	Delay  time.Duration   // between a GIF's frames
}

// Notation is how a figure writes arithmetic. Open the subject of a view with it.
var Notation = explain.Notation{FactorDigits: 3, ResultDigits: 6, Plus: " + ", Times: "×"}

// room is about how many cells with legible numbers fit a slide's body.
var room = image.Pt(48, 20)

var formats = map[string]func(*figure, context.Context, io.Writer) error{
	".gif": (*figure).gif, ".svg": (*figure).svg, ".png": (*figure).png,
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// Is reports whether a path is named as a figure is.
func Is(path string) bool { return formats[extension(path)] != nil }

// IsAnimated reports whether a path names an animation.
func IsAnimated(path string) bool { return extension(path) == ".gif" }

// Save draws a source in the format that a path's extension names: one frame, or as a GIF its steps.
// It returns what the figure leaves out beyond what the source's own notes say.
func Save(ctx context.Context, path string, source diagram.Source, options Options) (omissions []string, err error) {
	if !Is(path) {
		return nil, fmt.Errorf("%s must end in .gif, .svg or .png", words.Quote(path))
	}
	f := newFigure(source, options, IsAnimated(path))
	return f.omissions, files.Write(path, func(w io.Writer) error { return formats[extension(path)](f, ctx, w) })
}

// figure is some frames, laid out.
type figure struct {
	Options
	theme     theme
	fonts     fonts
	frames    []frame
	omissions []string
	plan      plan

	widest   map[*diagram.Grid]int // of a grid's numbers
	reserved map[reservation]int
	legends  []legend // of the frame last drawn
}

type frame struct {
	diagram.Diagram
	cursor diagram.Cursor
}

func newFigure(source diagram.Source, options Options, animated bool) *figure {
	f := &figure{
		Options: options, theme: light, fonts: newFonts(),
		widest: map[*diagram.Grid]int{}, reserved: map[reservation]int{},
	}
	f.Width, f.Delay = cmp.Or(f.Width, DefaultWidth), cmp.Or(f.Delay, DefaultDelay)
	f.Title = words.Plain(f.Title)
	if f.Dark {
		f.theme = dark
	}
	cursor := source.Start()
	if f.Cursor != nil {
		cursor = *f.Cursor
	}
	f.frames = []frame{{source.Draw(diagram.Frame{Cursor: cursor, Room: room}), cursor}}
	if animated && source.Steps() > 0 {
		f.animate(source)
	}
	f.arrange()
	return f
}

// animate replaces the still by evenly spaced steps. They are fewer if the grids are large.
func (f *figure) animate(source diagram.Source) {
	const leastFrames, mostFrames, mostCells = 12, 100, 2 << 20
	cells := 1
	for g := range grids(f.frames[0].Body) {
		cells += area(g.Bounds)
	}
	steps := source.Steps()
	f.frames = make([]frame, min(steps, mostFrames, max(mostCells/cells, leastFrames)))
	for i := range f.frames {
		cursor := source.Step(i * (steps - 1) / max(len(f.frames)-1, 1))
		f.frames[i] = frame{source.Draw(diagram.Frame{Cursor: cursor, Unfinished: true, Room: room}), cursor}
	}
	if len(f.frames) < steps {
		f.omissions = []string{fmt.Sprintf("%d of %s steps shown", len(f.frames), words.Count(steps))}
	}
}
