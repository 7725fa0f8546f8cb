//go:build unix

package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/internal/format/tensorio"
	"github.com/opexplorer/opexplorer/internal/judge/target"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func mockTarget(behaviour string) string {
	return fmt.Sprintf("MOCK_TARGET=%s %s -test.run='^TestMockTarget$'", behaviour, target.Quote(os.Args[0]))
}

// TestMockTarget is the program that the other tests verify. It misbehaves on
// more than two channels.
func TestMockTarget(t *testing.T) {
	behaviour := os.Getenv("MOCK_TARGET")
	if behaviour == "" {
		t.Skip("runs only as a target")
	}
	if behaviour == "run" {
		os.Exit(Main(t.Context(), []string{"run", "-", "--json"}, os.Stdin, os.Stdout, os.Stderr))
	}
	for entry := range (casefile.Decoder{}).Read(bufio.NewReader(os.Stdin), "input") {
		y, _ := ref.Run(entry.Case.Op, entry.Case.Inputs...)
		answer := string(tensorio.AppendJSON(nil, y))
		if g, _ := catalog.Geometry(entry.Case); g.Channels > 2 {
			fmt.Fprintln(os.Stderr, "last words")
			answer = misbehave(behaviour, answer)
		}
		fmt.Println(answer)
	}
}

func misbehave(behaviour, answer string) string {
	switch behaviour {
	case "crash":
		os.Exit(3)
	case "hang":
		time.Sleep(time.Minute)
	case "endless":
		for {
			fmt.Print(strings.Repeat("x", 1<<16))
		}
	}
	return map[string]string{
		"loose":   strings.Replace(answer, `"dtype":"float32"`, `"ms":1,"error":null`, 1),
		"dtype":   strings.Replace(answer, "float32", "float64", 1),
		"shape":   strings.Replace(answer, `"shape":[`, `"shape":[1,`, 1),
		"decline": `{"unsupported":"too wide"}`,
		"error":   `{"error":"no memory"}`,
		"file":    `{"file":"y.npy"}`,
		"log":     "loading",
	}[behaviour]
}

func verifyTarget(
	ctx context.Context, t *testing.T, command, flags string,
) (report verifyReport, stderr string, status int) {
	t.Helper()
	var out, errs bytes.Buffer
	args := append([]string{"verify", "--json", "--seed", "1", "--out", t.TempDir(), "--target", command},
		strings.Fields(flags)...)
	status = Main(ctx, args, nil, &out, &errs)
	if err := json.Unmarshal(out.Bytes(), &report); err != nil && out.Len() > 0 {
		t.Fatal(err)
	}
	return report, errs.String(), status
}

const smallPools = "--op max_pool2d --cases 8 --set dtype=float32 --set size=1 --set window=1 --set stride=1 --set " +
	"dilation=1 " +
	"--set padding=valid --set batch=1 --set channels=1..4 "

func TestGoodTargetsPass(t *testing.T) {
	for behaviour, flags := range map[string]string{"run": "--cases 60 --non-finite",
		"loose": smallPools, "decline": smallPools} {
		report, stderr, status := verifyTarget(t.Context(), t, mockTarget(behaviour), flags)
		if status != 0 || report.Cases == 0 || (report.Reasons["too wide"] > 0) != (behaviour == "decline") {
			t.Errorf("%s: status %d, %+v %s", behaviour, status, report, stderr)
		}
	}
}

func TestBadTargetsAreShrunkAndReplay(t *testing.T) {
	for behaviour, kind := range map[string]string{
		"crash": "crash", "hang": "hang", "endless": "rubbish", "log": "rubbish", "file": "rubbish",
		"error": "error", "shape": "shape", "dtype": "dtype",
	} {
		t.Run(behaviour, func(t *testing.T) {
			t.Parallel()
			flags := smallPools
			if behaviour == "hang" {
				flags += "--timeout 1s"
			}
			report, stderr, status := verifyTarget(t.Context(), t, mockTarget(behaviour), flags)
			if status != 1 || len(report.Failures) != 1 {
				t.Fatalf("status %d, %+v %s", status, report, stderr)
			}
			f := report.Failures[0]
			lostProcess := kind == "crash" || kind == "hang" || kind == "rubbish"
			if string(f.Kind) != kind || !strings.HasPrefix(f.When, "only when channels > 2 (") ||
				lostProcess != strings.Contains(f.Stderr, "last words") {
				t.Errorf("kind %s, when %q, stderr %q", f.Kind, f.When, f.Stderr)
			}
			if _, _, status := verifyTarget(t.Context(), t, mockTarget("loose"), "--replay "+f.File); status != 0 {
				t.Errorf("the replay against a good target has status %d", status)
			}
			if _, _, status := verifyTarget(t.Context(), t, mockTarget("error"), "--replay "+f.File); status != 1 {
				t.Errorf("the replay against a bad target has status %d", status)
			}
		})
	}
}

func TestReportsSayWhatWasNotChecked(t *testing.T) {
	failed, _, _ := verifyTarget(t.Context(), t, mockTarget("error"), smallPools)
	for want, args := range map[string][]string{
		"passes on the fast kernels": {"--replay", failed.Failures[0].File},
		"--op and --set": append(strings.Fields(smallPools+"--set channels=3"), "--target",
			mockTarget("decline")),
	} {
		var out bytes.Buffer
		Main(t.Context(), append([]string{"verify"}, args...), nil, &out, io.Discard)
		if !strings.Contains(out.String(), want) {
			t.Errorf("%v printed %q, want %q", args, &out, want)
		}
	}
}

func TestNoVerdictIsNoPass(t *testing.T) {
	for command, want := range map[string]string{
		mockTarget("decline"):                 `every case was declined (8), most often with "too wide"`,
		filepath.Join(t.TempDir(), "missing"): "cannot start",
		" ":                                   "must be a command",
	} {
		if _, stderr, status := verifyTarget(t.Context(), t, command, smallPools+"--set channels=3"); status != 2 ||
			!strings.Contains(stderr, want) {
			t.Errorf("%s: status %d, %s", command, status, stderr)
		}
	}
}

// The target's child holds a pipe open, whose end shows that the child has died.
func TestAnInterruptLeavesNoProcess(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() {
		pipe, err := os.Open(path)
		interrupt()
		if err == nil {
			_, err = io.ReadAll(pipe)
			_ = pipe.Close()
		}
		ended <- err
	}()
	if report, _, _ := verifyTarget(ctx, t, "sleep 60 >"+target.Quote(path)+" & wait",
		""); report.Stopped != "interrupted" {
		t.Errorf("%+v", report)
	}
	select {
	case err := <-ended:
		if err != nil {
			t.Error(err)
		}
	case <-time.After(20 * time.Second):
		t.Error("the target's child is still running")
	}
}

func TestARateOfLessThanOneCaseASecondKeepsItsKey(t *testing.T) {
	line, err := json.Marshal(verifyReport{Cases: 3, CasesPerSecond: perSecond(3, time.Minute)})
	if err != nil || !strings.Contains(string(line), `"cases_per_second":0`) {
		t.Errorf("got %s, %v", line, err)
	}
}
