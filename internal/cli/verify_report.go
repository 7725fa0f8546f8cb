package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/opexplorer/opexplorer/internal/base/progress"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/internal/judge/target"
	"github.com/opexplorer/opexplorer/internal/judge/verify"
)

type verifyReport struct {
	Misfit         *misfit        `json:"nearly_all_declined,omitempty"`
	Seed           int64          `json:"seed"`
	Cases          int            `json:"cases"`
	Failures       []savedFailure `json:"failures"`
	Declined       int            `json:"declined"`
	Reasons        map[string]int `json:"declined_reasons,omitempty"`
	Stopped        string         `json:"stopped,omitempty"`
	CasesPerSecond int            `json:"cases_per_second"`
	Properties     map[string]int `json:"properties,omitempty"`
	Kernels        map[string]int `json:"kernels,omitempty"`
	Sampled        int            `json:"sampled"`
	TooSlow        int            `json:"too_slow,omitempty"`
	Ranges         []verify.Range `json:"ranges,omitempty"`
}

type savedFailure struct {
	File      string           `json:"file"`
	Property  string           `json:"property"`
	Kind      verify.Kind      `json:"kind"`
	Message   string           `json:"message"`
	When      string           `json:"when,omitempty"`
	Cause     string           `json:"cause,omitempty"`
	Diagnosis *diagnose.Result `json:"diagnosis,omitempty"`
	Stderr    string           `json:"stderr,omitempty"`
	Replay    string           `json:"replay,omitempty"`
	Open      string           `json:"open,omitempty"`
	Earlier   json.RawMessage  `json:"earlier_case,omitempty"`
	Case      json.RawMessage  `json:"case"`
}

func (a *app) reportRun(v *verify.Verifier, f *verifyFlags, misfit *misfit, elapsed time.Duration, interrupted bool) {
	stats := v.Stats()
	report := verifyReport{
		Misfit: misfit, Seed: f.options.Seed, Cases: stats.Cases, Sampled: stats.Sampled, TooSlow: stats.TooSlow,
		Ranges: stats.Ranges, Failures: []savedFailure{}, Declined: stats.Declined, Stopped: stats.Abandoned,
		CasesPerSecond: perSecond(stats.Cases, elapsed), Reasons: casesByName(stats.Reasons),
		Properties: casesByName(stats.Properties), Kernels: casesByName(stats.Kernels),
	}
	if interrupted {
		report.Stopped = "interrupted"
	}
	if !a.json {
		a.printMisfit(misfit)
		a.printCounts(stats)
		a.printCoverage(stats)
	}
	for _, failure := range v.Failures() {
		a.mismatch()
		report.Failures = append(report.Failures, a.saveFailure(failure, f))
	}
	if a.json {
		a.printJSON(report)
		return
	}
	a.printf("\nseed %d: %s in %.1f s (%s a second), %s", report.Seed, words.Plural(report.Cases, "case"),
		elapsed.Seconds(), words.Count(report.CasesPerSecond), words.Plural(len(report.Failures), "failure"))
	if report.Stopped != "" {
		a.printf("stopped early: %s", report.Stopped)
	}
}

func perSecond(cases int, elapsed time.Duration) int {
	return int(float64(cases) / max(elapsed, time.Millisecond).Seconds())
}

func casesByName(counts []verify.Count) map[string]int {
	cases := map[string]int{}
	for _, count := range counts {
		cases[count.Name] = count.Cases
	}
	return cases
}

func (a *app) printCounts(stats verify.Stats) {
	if len(stats.Kernels) > 0 {
		a.printKernels(stats.Kernels)
	}
	a.printf("%9s  property", "cases")
	for _, count := range stats.Properties {
		line := fmt.Sprintf("%9s  %s", words.Count(count.Cases), count.Name)
		if count.Failures > 0 {
			line += fmt.Sprintf(": %s FAILED", words.Count(count.Failures))
		}
		a.printf("%s", line)
	}
	if stats.Declined > 0 {
		a.printf("\n%9s  declined, most often for these reasons", words.Count(stats.Declined))
	}
	for _, reason := range stats.Reasons {
		a.printf("%9s  %s", words.Count(reason.Cases), reason.Name)
	}
	if stats.Declined > stats.Cases {
		a.printf("%9s  --op and --set NAME=VALUES keep the run to the cases that the target takes", "")
	}
}

// printCoverage says how far the cases reached, and what was checked less than fully.
func (a *app) printCoverage(stats verify.Stats) {
	if len(stats.Ranges) > 0 {
		a.printf("\nrange covered on each axis; a fault beyond it would be missed")
	}
	const nameWidth, lineWidth = 20, 80
	for ranges := stats.Ranges; len(ranges) > 0; {
		op := ranges[0].Op
		line := fmt.Sprintf("  %-*s", nameWidth-2, op)
		for ; len(ranges) > 0 && ranges[0].Op == op; ranges = ranges[1:] {
			text := ranges[0].String()
			if len(line)+len(text) > lineWidth {
				a.printf("%s", strings.TrimRight(line, " "))
				line = strings.Repeat(" ", nameWidth)
			}
			line += text + "  "
		}
		a.printf("%s", strings.TrimRight(line, " "))
	}
	if stats.Sampled > 0 {
		a.printf("checked only on a sample of cells: %s of real networks", words.Plural(stats.Sampled, "layer"))
	}
	if stats.TooSlow > 0 {
		a.printf("replaced by small cases, since the target would outlast --timeout: %s of real networks",
			words.Plural(stats.TooSlow, "layer"))
	}
}

func (a *app) printKernels(kernels []verify.Count) {
	a.printf("%9s  kernel", "cases")
	unreached := 0
	for _, count := range kernels {
		if count.Cases == 0 {
			unreached++
			continue
		}
		a.printf("%9s  %s", words.Count(count.Cases), count.Name)
	}
	if unreached > 0 {
		a.printf("%9d  %s more; --json names them", 0, words.Count(unreached))
	}
	a.printf("")
}

// saveFailure still reports a failure that it cannot save.
func (a *app) saveFailure(failure *verify.Failure, f *verifyFlags) savedFailure {
	path, err := failure.Save(f.out, f.options.Seed)
	saved := describeFailure(failure, path, f)
	if !a.json {
		a.printf("\n%v", failure)
	}
	if err != nil {
		a.refuse(err)
	} else if !a.json {
		a.printf("  replay: %s\n  open:   %s", saved.Replay, saved.Open)
	}
	return saved
}

func describeFailure(failure *verify.Failure, path string, f *verifyFlags) savedFailure {
	saved := savedFailure{
		File: path, Property: failure.Property, Kind: failure.Kind, Message: failure.Message,
		When: failure.When, Cause: failure.StaleCause, Diagnosis: failure.Diagnosis, Stderr: failure.Stderr,
		Case: casefile.Encode(failure.Case),
	}
	if failure.Earlier != nil {
		saved.Earlier = casefile.Encode(*failure.Earlier)
	}
	if path == "" {
		return saved
	}
	saved.Open, saved.Replay = "opexplorer "+target.Quote(path), "opexplorer verify --replay "+target.Quote(path)
	saved.Replay += f.targetFlags()
	return saved
}

// targetFlags spells the flags that describe the target, each after a space.
func (f *verifyFlags) targetFlags() (text string) {
	if f.options.Kernel != nil {
		text += " --target " + target.Quote(f.target.Command)
	}
	if f.precision != "full" {
		text += " --precision " + target.Quote(f.precision)
	}
	if f.target.Timeout != defaultTimeout {
		text += " --timeout " + f.target.Timeout.String()
	}
	return text
}

// showProgress keeps the counts on the progress line, and leaves them in a log now and then.
func (a *app) showProgress(ctx context.Context, v *verify.Verifier, start time.Time) (end func()) {
	done := make(chan struct{})
	var wg sync.WaitGroup
	wg.Go(func() {
		for draw, log := time.Tick(200*time.Millisecond), time.Tick(30*time.Second); ; {
			select {
			case <-done:
				return
			case <-draw:
				progress.Say(ctx, progressLine(v.Stats(), time.Since(start)))
			case <-log:
				elapsed := time.Since(start)
				fmt.Fprintf(a.stderr, "%v  %s\n", elapsed.Round(time.Second), progressLine(v.Stats(), elapsed))
			}
		}
	})
	return func() {
		close(done)
		wg.Wait()
	}
}

func progressLine(stats verify.Stats, elapsed time.Duration) string {
	failed := 0
	for _, count := range stats.Properties {
		failed += count.Failures
	}
	line := fmt.Sprintf("%s, %s a second, %s failed",
		words.Plural(stats.Cases, "case"), words.Count(perSecond(stats.Cases, elapsed)), words.Count(failed))
	if stats.Declined > 0 {
		line += fmt.Sprintf(", %s declined", words.Count(stats.Declined))
	}
	return line
}
