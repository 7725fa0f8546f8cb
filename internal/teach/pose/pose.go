// Package pose draws a lesson's step in plain words. Veiled, the diagram is the step's question: it holds every
// number and setting that the question needs, and nothing that gives the answer away. Otherwise it is the answer,
// in the same layout. The terminal and the figures draw both alike.
//
// An index is logical, as in package explain. In every point X is the column and Y the row.
package pose

import (
	"context"
	"image"
	"iter"
	"slices"

	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
)

// Source is a diagram.Source. A veiled one has a single frame, which no cursor changes.
// It is for one goroutine at a time.
type Source struct {
	picture picture
	title   string
	veiled  bool

	// The latest frame, which a terminal asks for again and again.
	frame diagram.Frame
	drawn diagram.Diagram
}

// picture is one kind of drawing: of a case's planes, of a view or of a stack.
type picture interface {
	Start() diagram.Cursor
	Steps() int
	Step(i int) diagram.Cursor

	facts() []string
	// drafts goes from the fullest body to the barest. Veiled or not, each takes the same room.
	drafts(f diagram.Frame, room image.Point) iter.Seq[draft]
	// lines has the arithmetic, which only an answer shows.
	lines(at diagram.Cursor) []explain.Line
}

// draft is one way to lay a picture out.
type draft struct {
	body  diagram.Part
	notes []string
	// partial says that it leaves out numbers which the question needs.
	partial bool
}

// Open may run the step's operator. A step without a question has nothing to veil.
func Open(ctx context.Context, step lesson.Step, veiled bool, notation explain.Notation) (*Source, error) {
	s := &Source{title: step.Title, veiled: veiled && step.Question != nil}
	notation.Annotated = false
	var err error
	if step.Case.Op == nil {
		s.picture, err = openStack(step, s.veiled)
	} else {
		s.picture, err = openCase(ctx, step, s.veiled, notation)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Start implements diagram.Source. It is on the step's selected cell.
func (s *Source) Start() diagram.Cursor { return s.picture.Start() }

// Steps implements diagram.Source.
func (s *Source) Steps() int {
	if s.veiled {
		return 1
	}
	return s.picture.Steps()
}

// Step implements diagram.Source.
func (s *Source) Step(i int) diagram.Cursor {
	if s.veiled {
		return s.Start()
	}
	return s.picture.Step(i)
}

// Facts returns those of every frame: the settings that the step has set or needs.
func (s *Source) Facts() []string { return s.picture.facts() }

// Draw implements diagram.Source. It takes a cell of the frame's room for two characters.
func (s *Source) Draw(f diagram.Frame) diagram.Diagram {
	if s.veiled || f.Grid == "" {
		f.Cursor, f.Unfinished = s.Start(), false
	}
	f.Dots = image.Point{}
	if f == s.frame {
		return s.drawn
	}
	chosen := s.choose(f, image.Pt(2*f.Room.X, f.Room.Y))
	d := diagram.Diagram{Title: s.title, Facts: s.Facts(), Body: chosen.body, Notes: chosen.notes}
	if !s.veiled {
		d.Lines = s.picture.lines(f.Cursor)
	}
	s.frame, s.drawn = f, d
	return d
}

// choose returns the first draft that fits some characters. If none does, it is the one
// that juts out least to the side, and then least below.
func (s *Source) choose(f diagram.Frame, room image.Point) (best draft) {
	var least image.Point
	for d := range s.picture.drafts(f, room) {
		size := diagram.LeastSize(d.body)
		excess := image.Pt(max(size.X-room.X, 0), max(size.Y-room.Y, 0))
		if excess == (image.Point{}) {
			return d
		}
		if best.body == nil || excess.X < least.X || excess.X == least.X && excess.Y < least.Y {
			best, least = d, excess
		}
	}
	return best
}

// predicts reports whether a step asks a question of one of some kinds.
func predicts(step lesson.Step, kinds ...string) bool {
	return step.Question != nil && slices.Contains(kinds, step.Question.Predict)
}

// asksNumber reports whether a step asks for a cell, and so needs the numbers of others.
func asksNumber(step lesson.Step) bool { return step.Question.AsksForCell() }

// asksCount reports whether a step asks for something that follows from the shapes and the settings.
func asksCount(step lesson.Step) bool { return step.Question != nil && !asksNumber(step) }

// working returns the lines of a question's Working.
func working(step lesson.Step) (lines []explain.Line) {
	if step.Question != nil {
		for _, text := range step.Question.Working {
			lines = append(lines, explain.Line{{Text: text}})
		}
	}
	return lines
}
