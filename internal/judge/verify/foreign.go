package verify

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/progress"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// Kernel is somebody else's implementation of the operators. It gets a copy of
// each case, and may write to it.
type Kernel = func(context.Context, ops.Case) (ops.AnyTensor, error)

var (
	// ErrUnsupported declines a case. A Kernel may wrap it.
	ErrUnsupported = errors.New("unsupported")
	// ErrCannotStart ends the run without a verdict. A Kernel may wrap it.
	ErrCannotStart = errors.New("the target cannot start")
	// ErrTooSlow leaves out an Optional case that would take too long.
	ErrTooSlow = errors.New("the target is too slow for this case")
)

// Kind is the way in which a case fails. Shrinking keeps it the same.
type Kind string

// The kinds of failure.
const (
	WrongValues Kind = "values"
	WrongShape  Kind = "shape"
	WrongDType  Kind = "dtype"
	Refusal     Kind = "error"
	Panic       Kind = "panic"
	Crash       Kind = "crash"
	Hang        Kind = "hang"
	Rubbish     Kind = "rubbish"
)

// Fault is a Kernel's error that says which kind of failure it is.
type Fault struct {
	Kind    Kind
	Message string
	Stderr  string // the end of the process's standard error
}

func (f *Fault) Error() string { return f.Message }

type shrinkingKey struct{}

// Shrinking reports whether a Kernel is being asked about a simpler form of a
// case that has failed, and so need not wait long for an answer.
func Shrinking(ctx context.Context) bool { return ctx.Value(shrinkingKey{}) != nil }

type layerKey struct{}

// Optional reports whether a Kernel is being asked about a layer of a real
// network, to which it may answer ErrTooSlow.
func Optional(ctx context.Context) bool { return ctx.Value(layerKey{}) != nil }

func kernelEqualsRef(t *trial, c ops.Case) *violation {
	// A case that has no right answer is not sent. Package fast knows that soonest.
	if _, _, err := RunFast(c, fast.Options{Threads: 1}); errors.As(err, new(*ops.ParamError)) {
		t.skipReason = err
		return nil
	}
	if t.earlier != nil {
		_, _ = callKernel(t.ctx, t.kernel, t.earlier(c)) // It is not under test.
	}
	got, err := callKernel(t.ctx, t.kernel, c)
	skipped := errors.Is(err, ErrUnsupported) || errors.Is(err, ErrCannotStart) || errors.Is(err, ErrTooSlow)
	if skipped || err != nil && t.ctx.Err() != nil {
		t.skipReason = err
		return nil
	}
	if fault, ok := errors.AsType[*Fault](err); ok {
		return &violation{kind: fault.Kind, message: fault.Message, stderr: fault.Stderr}
	}
	if err != nil {
		return &violation{kind: Refusal, message: "the kernel gave an error: " + err.Error()}
	}
	report, err := t.judge(c, got)
	kind := WrongValues
	switch {
	case err != nil:
		t.skipReason = err
		return nil
	case report.OK():
		return nil
	case report.Got.DType != report.Want.DType:
		kind = WrongDType
	case !report.SameKind():
		kind = WrongShape
	}
	return &violation{kind: kind, message: t.describe(report), got: got}
}

// judge holds a foreign output to ref.
func (t *trial) judge(c ops.Case, got ops.AnyTensor) (compare.Report, error) {
	return compare.Judge(progress.Mute(t.ctx), compare.Claim{Case: c, Offsets: t.cells(c)}, got, t.tolerance)
}

// describe words the report on the last case.
func (t *trial) describe(report compare.Report) string {
	if t.sampled && report.SameKind() {
		return "in a sample, " + report.String()
	}
	return report.String()
}

// callKernel shares no memory with the kernel, in either direction.
func callKernel(ctx context.Context, kernel Kernel, c ops.Case) (got ops.AnyTensor, err error) {
	tensors := catalog.TensorsOf(c)
	for name, t := range tensors {
		tensors[name] = t.Clone()
	}
	private, err := catalog.Of(c).Build(tensors, catalog.SettingsOf(c))
	if err != nil {
		return nil, err
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if r := recover(); r != nil {
			got, err = nil, &Fault{Panic, fmt.Sprintf("the kernel panicked: %v", r), kernelFrames(string(debug.Stack()))}
		}
	}()
	if got, err = kernel(ctx, private); err != nil {
		return nil, err
	}
	if got == nil {
		return nil, errors.New("it returned neither a tensor nor an error")
	}
	if err := got.Check(); err != nil {
		return nil, fmt.Errorf("its output is no valid tensor: %w", err)
	}
	return got.Clone(), nil
}

// kernelFrames returns the file and line of each frame between a panic and callKernel.
func kernelFrames(stack string) string {
	_, stack, _ = strings.Cut(stack, "\npanic(")
	stack, _, _ = strings.Cut(stack, "verify.callKernel(")
	var frames []string
	for line := range strings.Lines(stack) {
		if strings.HasPrefix(line, "\t") && !strings.Contains(line, "/runtime/") {
			place, _, _ := strings.Cut(strings.TrimSpace(line), " +0x")
			frames = append(frames, place)
		}
	}
	return strings.Join(frames, "\n")
}
