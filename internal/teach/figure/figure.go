// Package figure draws any diagram on a 16:9 slide. A frame is laid out once, as
// boxes and texts, and then written as SVG, PNG or GIF. It knows nothing of operators.
package figure

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"io"
	"slices"
	"time"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/progress"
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

// Room is about how many cells with legible numbers fit a slide's body.
var Room = image.Pt(48, 20)

// dots is the same room for heat maps.
var dots = image.Pt(140, 56)

var formats = map[string]func(*figure, context.Context, io.Writer) error{
	".gif": (*figure).gif, ".svg": (*figure).svg, ".png": (*figure).png,
}

// Is reports whether a path is named as a figure is.
func Is(path string) bool { return formats[files.Extension(path)] != nil }

// IsAnimated reports whether a path names an animation.
func IsAnimated(path string) bool { return files.Extension(path) == ".gif" }

// Save draws a source in the format that a path's extension names: one frame, or as a GIF its steps.
// It returns what the figure leaves out beyond what the source's own notes say.
func Save(ctx context.Context, path string, source diagram.Source, options Options) (omissions []string, err error) {
	if !Is(path) {
		return nil, fmt.Errorf("%s must end in .gif, .svg or .png", words.Quote(path))
	}
	f := newFigure(source, options)
	f.makeLegible(source)
	if IsAnimated(path) && source.Steps() > 0 {
		if err := f.animate(ctx, source); err != nil {
			return nil, err
		}
	}
	f.arrange()
	omissions = f.omissions
	if files.Extension(path) != ".svg" {
		omissions = slices.Concat(omissions, f.missingLetters())
	}
	return omissions, files.Write(path, func(w io.Writer) error { return formats[files.Extension(path)](f, ctx, w) })
}

// missingLetters returns a sentence on the letters that the built-in font lacks, if the figure has any.
func (f *figure) missingLetters() []string {
	var missing []rune
	for _, t := range f.draw(f.frames[0]).texts {
		for _, r := range t.runs {
			for _, letter := range f.fonts.lacking(t.style, r.words) {
				if !slices.Contains(missing, letter) {
					missing = append(missing, letter)
				}
			}
		}
	}
	if missing == nil {
		return nil
	}
	return []string{"boxes stand for " + words.Quote(string(missing)) + ", which the font lacks; an .svg keeps any text"}
}

// makeLegible tells the source of less room, if long texts squeeze small grids until they lose their numbers.
func (f *figure) makeLegible(source diagram.Source) {
	const leastRows = 8
	for g := range diagram.Grids(f.frames[0].Body) {
		if !mayHaveNumbers(g) || g.Dots.X > 0 {
			return
		}
	}
	whole := f.frames[0]
	for ; f.room.Y >= leastRows; f.room.Y -= 3 {
		if f.room != Room {
			f.frames[0].Diagram = source.Draw(diagram.Frame{Cursor: whole.cursor, Room: f.room, Dots: dots})
			clear(f.reserved)
		}
		if f.arrange(); f.plan.side >= legibleCell || !f.shades(f.plan.sizes) {
			return
		}
	}
	f.room, f.frames[0] = Room, whole
	clear(f.reserved)
}

// LegibleCells counts the cells of a source's first still that are large enough for short numbers.
func LegibleCells(source diagram.Source) (count int) {
	f := newFigure(source, Options{})
	f.arrange()
	for g := range diagram.Grids(f.frames[0].Body) {
		if f.plan.sideOf(g) >= legibleCell {
			count += diagram.Area(g.Bounds)
		}
	}
	return count
}

// figure is some frames, laid out.
type figure struct {
	Options
	theme     theme
	fonts     fonts
	frames    []frame
	omissions []string
	room      image.Point // of which the source is told
	plan      plan

	widest   map[*diagram.Grid]int // of a grid's numbers
	reserved map[reservation]int
	legends  []legend // of the frame last drawn
}

type frame struct {
	diagram.Diagram
	cursor diagram.Cursor
}

// newFigure draws the still.
func newFigure(source diagram.Source, options Options) *figure {
	f := &figure{
		Options: options, theme: light, fonts: newFonts(), room: Room,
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
	f.frames = []frame{{source.Draw(diagram.Frame{Cursor: cursor, Room: Room, Dots: dots}), cursor}}
	return f
}

// animate replaces the still by evenly spaced steps. They are fewer if the grids are large.
func (f *figure) animate(ctx context.Context, source diagram.Source) error {
	const leastFrames, mostFrames, mostStages, mostCells = 12, 100, 512, 2 << 20
	cells := 1
	for g := range diagram.Grids(f.frames[0].Body) {
		cells += diagram.Area(g.Bounds)
	}
	steps := source.Steps()
	count := min(mostFrames, max(mostCells/cells, leastFrames))
	if staged, ok := source.(diagram.Staged); ok {
		count = max(count, min(staged.Stages(), mostStages))
	}
	f.frames = make([]frame, min(steps, count))
	for i := range f.frames {
		if err := ctx.Err(); err != nil {
			return err
		}
		progress.Report(ctx, "tracing steps", i, len(f.frames))
		cursor := source.Step(i * (steps - 1) / max(len(f.frames)-1, 1))
		on := diagram.Frame{Cursor: cursor, Unfinished: true, Room: f.room, Dots: dots}
		f.frames[i] = frame{source.Draw(on), cursor}
	}
	if len(f.frames) < steps {
		f.omissions = []string{fmt.Sprintf("%d of %s steps shown", len(f.frames), words.Count(steps))}
	}
	return nil
}
