package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"github.com/opexplorer/opexplorer/internal/casefile"
	"github.com/opexplorer/opexplorer/internal/diagnose"
	"github.com/opexplorer/opexplorer/internal/target"
	"github.com/opexplorer/opexplorer/internal/verify"
	"github.com/opexplorer/opexplorer/internal/words"
)

type verifyReport struct {
	Seed           int64          `json:"seed"`
	Cases          int            `json:"cases"`
	Failures       []savedFailure `json:"failures"`
	Declined       int            `json:"declined"`
	Reasons        map[string]int `json:"declined_reasons,omitempty"`
	Stopped        string         `json:"stopped,omitempty"`
	CasesPerSecond int            `json:"cases_per_second,omitempty"`
	Properties     map[string]int `json:"properties,omitempty"`
	Kernels        map[string]int `json:"kernels,omitempty"`
}

type savedFailure struct {
	File      string           `json:"file"`
	Property  string           `json:"property"`
	Kind      verify.Kind      `json:"kind"`
	Message   string           `json:"message"`
	When      string           `json:"when,omitempty"`
	Diagnosis *diagnose.Result `json:"diagnosis,omitempty"`
	Stderr    string           `json:"stderr,omitempty"`
	Replay    string           `json:"replay,omitempty"`
	Open      string           `json:"open,omitempty"`
	Case      json.RawMessage  `json:"case"`
}

func (a *app) reportRun(v *verify.Verifier, f *verifyFlags, elapsed time.Duration, interrupted bool) {
	stats := v.Stats()
	report := verifyReport{
		Seed: f.options.Seed, Cases: stats.Cases, Failures: []savedFailure{}, Declined: stats.Declined, Stopped: stats.Abandoned,
		CasesPerSecond: perSecond(stats.Cases, elapsed), Reasons: casesByName(stats.Reasons),
		Properties: casesByName(stats.Properties), Kernels: casesByName(stats.Kernels),
	}
	if interrupted {
		report.Stopped = "interrupted"
	}
	if !a.json {
		a.printCounts(stats)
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
		When: failure.When, Diagnosis: failure.Diagnosis, Stderr: failure.Stderr, Case: casefile.Encode(failure.Case),
	}
	if path == "" {
		return saved
	}
	saved.Open, saved.Replay = "opexplorer "+target.Quote(path), "opexplorer verify --replay "+target.Quote(path)
	if f.options.Kernel != nil {
		saved.Replay += " --target " + target.Quote(f.target.Command)
	}
	if f.precision != "full" {
		saved.Replay += " --precision " + target.Quote(f.precision)
	}
	if f.target.Timeout != defaultTimeout {
		saved.Replay += " --timeout " + f.target.Timeout.String()
	}
	return saved
}

// showProgress keeps one line up to date on a terminal, and elsewhere writes a
// line now and then.
func (a *app) showProgress(v *verify.Verifier, start time.Time) (end func()) {
	every, before, after := 30*time.Second, "", "\n"
	if file, ok := a.stderr.(*os.File); ok && term.IsTerminal(file.Fd()) {
		every, before, after = 200*time.Millisecond, "\r"+ansi.EraseEntireLine, ""
	}
	done := make(chan struct{})
	var wg sync.WaitGroup
	wg.Go(func() {
		for tick := time.Tick(every); ; {
			select {
			case <-done:
				fmt.Fprint(a.stderr, before)
				return
			case <-tick:
				fmt.Fprint(a.stderr, before, progressLine(v.Stats(), time.Since(start)), after)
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
	line := fmt.Sprintf("%v  %s, %s a second, %s failed", elapsed.Round(time.Second),
		words.Plural(stats.Cases, "case"), words.Count(perSecond(stats.Cases, elapsed)), words.Count(failed))
	if stats.Declined > 0 {
		line += fmt.Sprintf(", %s declined", words.Count(stats.Declined))
	}
	return line
}
