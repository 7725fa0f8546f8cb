package progress

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"github.com/opexplorer/opexplorer/internal/base/words"
)

const (
	quietTime = time.Second // without other output, before the line appears
	drawEvery = 200 * time.Millisecond
)

// line is drawn with carriage returns and spaces alone, which every terminal has.
type line struct {
	terminal io.Writer
	columns  func() int // 0 while the terminal is not ours to draw on
	began    time.Time
	status   atomic.Pointer[status]

	mu         sync.Mutex
	drawn      int // the columns that it takes now
	pauses     int
	quietSince time.Time
	midLine    bool // other output has not ended its line
}

// Start returns a context with a line on w, if that is a terminal. The line
// says "working" until something is reported. Stop erases it.
func Start(ctx context.Context, w io.Writer) (_ context.Context, stop func()) {
	if !isTerminal(w) {
		return ctx, func() {}
	}
	fd := w.(*os.File).Fd()
	return start(ctx, w, func() int {
		if !inForeground(fd) {
			return 0
		}
		if columns, _, _ := term.GetSize(fd); columns > 0 {
			return columns
		}
		return 80
	})
}

func start(ctx context.Context, terminal io.Writer, columns func() int) (_ context.Context, stop func()) {
	l := &line{terminal: terminal, columns: columns, began: time.Now(), quietSince: time.Now()}
	ctx = context.WithValue(ctx, lineKey{}, l)
	Say(ctx, "working")
	stopped := make(chan struct{})
	go func() {
		for tick := time.Tick(drawEvery); ; {
			select {
			case <-stopped:
				return
			case <-tick:
				l.draw()
			}
		}
	}()
	return ctx, func() {
		l.pause(+1)
		close(stopped)
	}
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(file.Fd())
}

func (l *line) draw() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pauses > 0 || l.midLine || time.Since(l.quietSince) < quietTime {
		return
	}
	columns := l.columns()
	if columns == 0 {
		l.drawn = 0
		return
	}
	text := fmt.Sprintf("%v  %v", time.Since(l.began).Truncate(time.Second), l.status.Load())
	text = ansi.Truncate(words.Plain(text), columns-1, "") // The last column would wrap.
	width := ansi.StringWidth(text)
	fmt.Fprint(l.terminal, "\r", text, strings.Repeat(" ", max(min(l.drawn, columns-1)-width, 0)))
	l.drawn = width
}

// pause erases the line, and changes the number of reasons to keep it away.
func (l *line) pause(change int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.drawn > 0 && l.columns() > 0 {
		fmt.Fprint(l.terminal, "\r", strings.Repeat(" ", l.drawn), "\r")
	}
	l.drawn, l.quietSince = 0, time.Now()
	l.pauses += change
}

// Writer returns w, made to erase the line before it writes. A pipe counts as
// the terminal, since the program at its other end may print there.
func Writer(ctx context.Context, w io.Writer) io.Writer {
	l := lineOf(ctx)
	if l == nil || isStorage(w) {
		return w
	}
	return writer{l, w}
}

// isStorage reports a file, or a device that is no terminal.
func isStorage(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok || isTerminal(w) {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0
}

type writer struct {
	line *line
	to   io.Writer
}

func (w writer) Write(b []byte) (int, error) {
	if len(b) == 0 {
		return 0, nil
	}
	w.line.pause(+1)
	defer w.line.pause(-1)
	w.line.mu.Lock()
	w.line.midLine = b[len(b)-1] != '\n'
	w.line.mu.Unlock()
	return w.to.Write(b)
}

// Reader returns r, made to keep the line away while somebody types into it.
func Reader(ctx context.Context, r io.Reader) io.Reader {
	if l := lineOf(ctx); l != nil && isTerminal(r) {
		return reader{l, r}
	}
	return r
}

type reader struct {
	line *line
	from io.Reader
}

func (r reader) Read(b []byte) (int, error) {
	r.line.pause(+1)
	defer r.line.pause(-1)
	return r.from.Read(b)
}
