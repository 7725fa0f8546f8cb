package app

import (
	"context"
	"fmt"
	"time"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/judge/verify"
	"github.com/opexplorer/opexplorer/ui/internal/view"
)

// Verifier runs random cases, as a *verify.Verifier does.
type Verifier interface {
	Next(ctx context.Context) *verify.Failure
	Stats() verify.Stats
}

// watch is the verification that runs in the background.
type watch struct {
	view.Verification
	running bool // a burst, or the rest after one, is under way
}

// The verifier works in bursts, and rests restFactor times as long: a
// fifteenth of one core.
const (
	burst       = 15 * time.Millisecond
	restFactor  = 14
	longestRest = 5 * time.Second
)

func (m *Model) verify() {
	if m.watch.running || m.watch.Paused || m.config.Verifier == nil {
		return
	}
	m.watch.running = true
	ctx, verifier := m.ctx, m.config.Verifier
	m.spawn(func() event {
		var failure *verify.Failure
		start := time.Now()
		for failure == nil && ctx.Err() == nil && time.Since(start) < burst {
			failure = verifier.Next(ctx)
		}
		rest, stats := min(restFactor*max(time.Since(start), burst), longestRest), verifier.Stats()
		return func() {
			m.watch.Stats = stats
			if failure != nil {
				m.found(failure)
			}
			m.after(rest, func() {
				m.watch.running = false
				m.verify()
			})
		}
	})
}

func (m *Model) togglePause() {
	m.watch.Paused = !m.watch.Paused
	m.verify()
}

// found opens the first failure at once, unless that would take the screen from the user's own work.
func (m *Model) found(f *verify.Failure) {
	m.watch.Failures = append(m.watch.Failures, f)
	switch {
	case len(m.watch.Failures) > 1:
	case m.edited || m.tab == m.fieldTab || m.field.Unsaved() || m.typing() != nil || m.question != nil:
		m.notice = notice{f.Property + " has failed; press ! to open the shrunk case", refusal}
	default:
		m.OpenFailure(f)
	}
}

// OpenFailure implements view.Host.
func (m *Model) OpenFailure(f *verify.Failure) {
	text := fmt.Sprintf("Shrunk in %s: %s", words.Plural(f.Shrinks, "step"), words.Plain(f.Message))
	m.open(f.Case, f.Options, notice{text, refusal})
}

// Verification implements view.Host.
func (m *Model) Verification() view.Verification { return m.watch.Verification }
