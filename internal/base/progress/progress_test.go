package progress

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// screen is a terminal of 30 columns that knows carriage returns and line feeds.
type screen struct {
	mu     sync.Mutex
	above  string
	row    []byte
	column int
}

func (s *screen) Write(b []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range b {
		switch {
		case c == '\r':
			s.column = 0
		case c == '\n':
			s.above += strings.TrimRight(string(s.row), " ") + "\n"
			s.row, s.column = nil, 0
		case s.column < len(s.row):
			s.row[s.column] = c
			s.column++
		default:
			s.row = append(s.row, c)
			s.column++
		}
	}
	return len(b), nil
}

func TestTheLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s screen
		ctx, stop := start(t.Context(), &s, func() int { return 30 })
		showsAfter := func(milliseconds time.Duration, want string) {
			t.Helper()
			time.Sleep(milliseconds * time.Millisecond)
			synctest.Wait()
			if got := s.above + strings.TrimRight(string(s.row), " "); got != want {
				t.Errorf("the screen has %q, want %q", got, want)
			}
		}
		showsAfter(900, "")
		showsAfter(200, "1s  working")
		Report(ctx, "reading the file", 1, 4)
		Report(Mute(ctx), "a step", 1, 2)
		showsAfter(1000, "2s  reading the file: 25%")
		Report(ctx, "cases", 7, 0)
		showsAfter(200, "2s  cases: 7 done")
		Say(ctx, "\x1b[2J and more than the screen holds")
		showsAfter(200, `2s  \x1b[2J and more than the`)

		Say(ctx, "on")
		fmt.Fprint(Writer(ctx, &s), "half")
		showsAfter(2000, "half")
		fmt.Fprintln(Writer(ctx, &s), " a line")
		showsAfter(2000, "half a line\n6s  on")
		resume := Pause(ctx)
		showsAfter(2000, "half a line\n")
		resume()
		showsAfter(2000, "half a line\n10s  on")
		stop()
		showsAfter(2000, "half a line\n")
	})
}

func TestThereIsNoLineOffATerminal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		ctx, stop := Start(context.Background(), &log)
		defer stop()
		Report(ctx, "work", 1, 2)
		Pause(ctx)()
		time.Sleep(time.Minute)
		if log.Len() > 0 || Writer(ctx, &log) != io.Writer(&log) {
			t.Errorf("wrote %q, or wrapped the stream", log.String())
		}
	})
}
