// Package target runs a kernel that is another program: it sends a case per
// line to the program's standard input, and reads an answer per line.
package target

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"sync"
	"time"

	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/internal/judge/verify"
	"github.com/opexplorer/opexplorer/ops"
)

// Target is a shell command, started when it is first needed and again after
// each crash, hang or unreadable answer.
type Target struct {
	Command string
	Timeout time.Duration // for one answer

	mu      sync.Mutex
	process *process
	// greeting is the shortest case that has been answered. A new process gets it
	// first, so that the time it takes to start is not mistaken for a hang.
	greeting *request
	pristine bool // the next process gets no greeting
	pace     pace
}

type request struct {
	line []byte
	want ops.Spec
	load load
}

// Run is a verify.Kernel.
func (t *Target) Run(ctx context.Context, c ops.Case) (ops.AnyTensor, error) {
	want, err := c.Op.Output(ops.Specs(c.Inputs...)...)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	load := loadOf(c, want)
	if verify.Optional(ctx) && t.pace.estimate(load) > t.Timeout {
		return nil, verify.ErrTooSlow
	}
	if t.process == nil && t.greeting != nil && !t.pristine {
		_, _ = t.ask(ctx, t.greeting) // If this fails, the case itself gets a fresh process.
	}
	t.pristine = false
	return t.ask(ctx, &request{append(casefile.Encode(ops.Case{Op: c.Op, Inputs: c.Inputs}), '\n'), want, load})
}

// patience returns how long a running process may take over a request. A large
// case gets longer, by what the target's pace so far suggests.
func (t *Target) patience(ctx context.Context, r *request) time.Duration {
	patience := t.Timeout
	if verify.Shrinking(ctx) {
		patience = min(patience, max(10*t.pace.slowest, 250*time.Millisecond))
	}
	if r.load.large() {
		patience += 5 * t.pace.estimate(r.load)
	}
	return patience
}

func (t *Target) ask(ctx context.Context, r *request) (got ops.AnyTensor, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	patience, first := t.patience(ctx, r), t.process == nil
	if first {
		if t.process, err = start(t.Command); err != nil {
			return nil, fmt.Errorf("%w: %w", verify.ErrCannotStart, err)
		}
		patience = max(patience, t.Timeout) + max(2*t.Timeout, 5*time.Second) // The process must start first.
	}
	p, began := t.process, time.Now()
	// No number needs 64 bytes, and the rest leaves room for a wrong shape.
	line, err := p.exchange(ctx, r.line, 16<<20+64*r.want.Shape.Len(), patience)
	if err == nil {
		got, err = decode(line, r.want)
	}
	fault, faulty := errors.AsType[*verify.Fault](err)
	if !faulty && ctx.Err() == nil {
		if !first && !errors.Is(err, verify.ErrUnsupported) {
			t.pace.record(r.load, time.Since(began))
		}
		if t.greeting == nil || len(r.line) < len(t.greeting.line) {
			t.greeting = r
		}
		return got, err
	}
	p.stop(0)
	t.process = nil
	if !faulty {
		return got, err
	}
	fault.Stderr = p.stderr.String()
	neverAnswered := fault.Kind == verify.Crash && t.greeting == nil
	if neverAnswered && notFound(p.cmd.ProcessState.ExitCode(), t.Command, fault.Stderr) {
		return nil, fmt.Errorf("%w (%v): %s", verify.ErrCannotStart, p.cmd.ProcessState, fault.Stderr)
	}
	return nil, fault
}

// Restart makes the next case the first that a new process sees.
func (t *Target) Restart() {
	t.Close()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.pristine = true
}

// Close ends the target's input, gives it a moment to finish, and kills
// whatever is left of it.
func (t *Target) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.process != nil {
		t.process.stop(grace)
		t.process = nil
	}
}

var isPlainWord = regexp.MustCompile(`^[\w./:=+,@-]+$`).MatchString
