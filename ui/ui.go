// Package ui is the explorer: a terminal program that shows how each output of
// an operator comes about, while it verifies the fast kernels in the background.
package ui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/signal"
	"strings"
	"syscall"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/term"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/progress"
	"github.com/opexplorer/opexplorer/internal/base/sealed"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/verify"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/homework"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ui/internal/app"
	"github.com/opexplorer/opexplorer/ui/internal/network"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
)

// Options says what the explorer opens. The zero value opens a worked example.
type Options struct {
	// Cases are shown one at a time, the first at once. They are never changed.
	Cases []ops.Case
	// Remarks on how the cases were read are shown in the status line at the start.
	Remarks []string
	// View names the way in which the first case is drawn at the start, such as "channels" or "matrix".
	// A model that runs has "maps", "difference" and "padding". Empty means the usual one.
	View string

	// Path names a stack file, or an ONNX or TFLite model, for the Field view to open on. Given Inputs or Got,
	// the model runs, and the Network view shows its activations. "edgenet" is a built-in one that needs neither.
	Path string
	// Stack is a stack on one line, the name of a preset or a PyTorch printout, in place of Path.
	Stack string
	// InputShapes replaces the shapes of that model's inputs, by name. The empty
	// name stands for the first input.
	InputShapes map[string]ops.Shape
	// Inputs are what the model runs on, each as the flag --input takes it: the file of a tensor
	// or a picture, or NAME=FILE for one of several inputs.
	Inputs []string
	// Mean and Std turn each value x of the Inputs into (x − Mean)/Std. Each has one number,
	// or one for each channel. Empty means 0 and 1.
	Mean, Std []float32
	// Got names the file of a port's activations, as the flag --got does. They are compared with the model's.
	Got string
	// Map names a file that says which of Got's tensors belongs to which layer, as the flag --map does.
	Map string

	// Lesson is the name, number or file of a lesson to start, or "menu" for a choice of them.
	Lesson string
	// Student is a name from which the Lesson's numbers are drawn. Empty means the same numbers for everyone.
	Student string
	// Answers names a file, and makes the Lesson that Student's homework: nothing is revealed,
	// and each answer is saved there as it is given.
	Answers string

	// Fast says how the fast kernels run.
	Fast fast.Options
	// Precision widens the bound within which a case's Got is right: winograd,
	// tf32, float16 or bfloat16. Empty means full precision.
	Precision string
	// Theme is "dark" or "light". Empty means that the terminal is asked.
	Theme string
	// ASCII draws with ASCII characters alone.
	ASCII bool
	// MaxElements bounds each tensor, and MaxWork the input elements that a case
	// reads over all its outputs. Zero means the default.
	MaxElements, MaxWork int64
	// MaxMemory bounds the bytes that a model takes to run. Zero means the default.
	MaxMemory int64
}

// screens is what a terminal shows: the explorer, or homework.
type screens interface {
	tea.Model
	Snapshot(width, height int) canvas.Canvas
}

// Run shows the explorer until the user quits, the process is told to stop or
// ctx ends, none of which is an error. It always restores the terminal. If
// standard output is no terminal, it prints the first screen as text.
func Run(ctx context.Context, options Options) error {
	if err := options.Fast.Check(); err != nil {
		return err
	}
	for i, c := range options.Cases {
		if err := errors.Join(checkOutput("Expect", c.Expect), checkOutput("Got", c.Got)); err != nil {
			return fmt.Errorf("case %d: %w", i+1, err)
		}
	}
	tolerance, err := compare.ParseTolerance(options.Precision)
	if err != nil {
		return err
	}
	config := app.Config{
		View: options.View, Cases: options.Cases, Remarks: options.Remarks, Fast: options.Fast, Tolerance: tolerance,
		Limits:         limit.Limits{Elements: options.MaxElements, Work: options.MaxWork, Memory: options.MaxMemory},
		Terminal:       theme.Terminal{Light: options.Theme == "light", ASCII: options.ASCII},
		KeepBackground: options.Theme != "",
		Learn:          options.Lesson != "",
	}
	switch {
	case options.Theme != "" && options.Theme != "dark" && options.Theme != "light":
		return fmt.Errorf("theme %q must be dark or light", options.Theme)
	case options.Path != "" && options.Stack != "":
		return fmt.Errorf("give the path %q or the stack %q, not both", options.Path, options.Stack)
	case options.runsModel():
		err = openAlive(ctx, options, &config)
	case options.Path != "":
		config.Network, err = network.Read(options.Path, options.InputShapes, config.Limits)
	case options.Stack != "":
		var stack field.Stack
		if stack, err = field.ParseFor(options.Stack, options.InputShapes[""]); err == nil {
			config.Network, err = network.OfStack(stack)
		}
	}
	if err != nil {
		return err
	}
	if config.Alive != nil {
		defer config.Alive.Close()
	}
	sitting, err := openLesson(options, &config)
	if err != nil {
		return err
	}
	if !term.IsTerminal(os.Stdout.Fd()) {
		return printScreen(ctx, config, sitting, progress.Writer(ctx, os.Stdout), progress.Writer(ctx, os.Stderr))
	}
	// bubbletea itself handles SIGINT and SIGTERM, and panics in commands.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	config.CanSuspend = underJobControl()
	config.Seed = rand.Int64N(1_000_000)
	config.Verifier = newLateVerifier(verify.Options{Seed: config.Seed, Fast: options.Fast})
	model, err := newModel(ctx, config, sitting)
	if err != nil {
		return err
	}
	programOptions := []tea.ProgramOption{tea.WithContext(ctx)}
	if os.Getenv("NO_COLOR") != "" { // bubbletea heeds only values that spell true.
		programOptions = append(programOptions, tea.WithColorProfile(colorprofile.ASCII))
	}
	defer progress.Pause(ctx)()
	_, err = tea.NewProgram(model, programOptions...).Run()
	if sitting != nil {
		fmt.Println(strings.Join(sitting.Status(), "\n"))
	}
	if !errors.Is(err, tea.ErrProgramPanic) && (errors.Is(err, tea.ErrInterrupted) || ctx.Err() != nil) {
		return nil
	}
	return err
}

// checkOutput checks a tensor that a case may lack.
func checkOutput(field string, t ops.AnyTensor) error {
	if t == nil {
		return nil
	}
	err := sealed.Check(t)
	if err == nil {
		err = t.Check()
	}
	if err != nil {
		return fmt.Errorf("%s %w", field, err)
	}
	return nil
}

func printScreen(ctx context.Context, config app.Config, sitting *homework.Sitting, screen, hint io.Writer) error {
	config.Terminal.Colors = colorprofile.ASCII // A heat map must read as plain text.
	model, err := newModel(ctx, config, sitting)
	if err != nil {
		return err
	}
	if _, err = fmt.Fprintln(screen, model.Snapshot(80, 24)); err != nil {
		return err
	}
	_, err = fmt.Fprintln(hint, "This is the explorer's first screen.",
		"Run it in a terminal to use the keys, or see opexplorer --help.")
	return err
}
