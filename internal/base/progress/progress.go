// Package progress keeps one line on a terminal that says how long work has
// taken and how far it has come. A context carries the line, so that any loop
// can report. Under a context without one, nothing here has an effect.
package progress

import (
	"context"
	"fmt"
)

type lineKey struct{}

func lineOf(ctx context.Context) *line {
	l, _ := ctx.Value(lineKey{}).(*line)
	return l
}

// Report says that done of total parts of some work are finished. A total of 0
// means that it is not known. The last report stands until the next.
func Report(ctx context.Context, what string, done, total int) {
	if l := lineOf(ctx); l != nil {
		l.status.Store(&status{what, done, total})
	}
}

// Say reports work in the caller's own words.
func Say(ctx context.Context, text string) { Report(ctx, text, 0, 0) }

// Mute returns a context whose reports are dropped. A loop that reports passes
// it to steps that would report too.
func Mute(ctx context.Context) context.Context {
	return context.WithValue(ctx, lineKey{}, (*line)(nil))
}

// Pause takes the line off the terminal until resume is called.
func Pause(ctx context.Context) (resume func()) {
	l := lineOf(ctx)
	if l == nil {
		return func() {}
	}
	l.pause(+1)
	return func() { l.pause(-1) }
}

type status struct {
	what        string
	done, total int
}

func (s *status) String() string {
	switch {
	case s.total > 0:
		return fmt.Sprintf("%s: %d%%", s.what, int(100*float64(s.done)/float64(s.total)))
	case s.done > 0:
		return fmt.Sprintf("%s: %d done", s.what, s.done)
	}
	return s.what
}
