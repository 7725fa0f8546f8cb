package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/teach/alive"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/figure"
	"github.com/opexplorer/opexplorer/internal/teach/views"
)

func init() { commands = append(commands, exportCommand) }

// exportKind is something other than cases that export draws. Each has a file, which adds it to exportKinds.
type exportKind struct {
	// claims reports whether a lone argument is of this kind.
	claims func(argument string) bool
	// open returns the source for e.view, which may be empty. It may set e.Cursor from e.at.
	open func(ctx context.Context, argument string) (diagram.Source, error)
}

// exportKinds make the kinds, and add their own flags to the command.
var exportKinds []func(e *exporter) exportKind

// exporter is the export command and its flags.
type exporter struct {
	*app
	figure.Options
	cmd            *cobra.Command
	path, view, at string
	inputChannel   int
	// These are for every kind that has layers.
	layer  string
	shapes inputShapes
}

func exportCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export OP | CASES | STACK | MODEL | LESSON -o FILE",
		Short: "Draw a figure for a slide: an animated GIF, an SVG or a PNG",
		Example: examples(
			"opexplorer export conv2d --input 5x5 --kernel 3x3 --padding same -o conv.gif",
			"opexplorer export depthwise_conv2d --view separable -o separable.svg",
			"opexplorer export examples/cases/ported.json --at 1,2 --dark -o slide.svg",
			"opexplorer export '13x13 conv3, conv3 s2, conv3' -o field.png",
			"opexplorer export edgenet -o maps.png",
			"opexplorer export stride --step 2 -o step.png",
		),
		Annotations: map[string]string{"flags": "-o figure.gif"},
	}
	e := &exporter{app: a, cmd: cmd}
	flags := cmd.PersistentFlags()
	flags.StringVarP(&e.path, "output", "o", "", "the `FILE` to write: .gif, .svg or .png")
	flags.StringVar(&e.view, "view", "", "the `NAME` of a view. Of a case: "+strings.Join(views.Names(nil), ", ")+
		". Of a stack or a model: field, "+strings.Join(field.Modes[:], ", ")+
		fmt.Sprintf(". Of a model with --input: %s, %s, %s", alive.MapsView, alive.DifferenceView, alive.PaddingView))
	flags.StringVar(&e.Title, "title", "", "the heading, as `TEXT`")
	flags.StringVar(&e.at, "at", "",
		"the output cell's `INDEX`, as in 1,2 or 0,3,1,2; a GIF steps through that cell's channel")
	flags.IntVar(&e.inputChannel, "input-channel", 0, "which to show of the input channels that the cell reads, from 0")
	flags.BoolVar(&e.Dark, "dark", false, "draw on a dark background")
	flags.IntVar(&e.Width, "width", figure.DefaultWidth, "the figure's width in `PIXELS`")
	flags.DurationVar(&e.Delay, "delay", figure.DefaultDelay, "the time between a GIF's frames")
	cmd.Flags().StringVar(&e.layer, "layer", "",
		"of a stack or a model: the `NAME` of the layer to draw, or for a field its number")
	e.shapes = addInputShapes(cmd)
	a.takeCases(cmd, e.caseUse())

	var kinds []exportKind
	for _, makeKind := range exportKinds {
		kinds = append(kinds, makeKind(e))
	}
	drawCases := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		for _, kind := range kinds {
			if len(args) == 1 && kind.claims(args[0]) {
				return e.drawKind(cmd.Context(), kind, args[0])
			}
		}
		return drawCases(cmd, args)
	}
	return cmd
}

func (e *exporter) checkFlags() error {
	switch {
	case e.path == "":
		return errors.New("-o is missing; name a .gif, .svg or .png file")
	case !figure.Is(e.path):
		return fmt.Errorf("-o %s must end in .gif, .svg or .png", words.Quote(e.path))
	case e.Width < 400 || e.Width > 3840:
		return fmt.Errorf("--width %d must be from 400 to 3840", e.Width)
	case e.Delay < 20*time.Millisecond || e.Delay > time.Minute:
		return fmt.Errorf("--delay %v must be from 20ms to 1m", e.Delay)
	}
	return nil
}

func (e *exporter) drawKind(ctx context.Context, kind exportKind, argument string) error {
	if err := e.checkFlags(); err != nil {
		return err
	}
	source, err := kind.open(ctx, argument)
	if err != nil {
		return err
	}
	return e.save(ctx, source)
}

func (e *exporter) save(ctx context.Context, source diagram.Source) error {
	omissions, err := figure.Save(ctx, e.path, source, e.Options)
	if err == nil && len(omissions) > 0 {
		e.notef("%s: %s", e.path, strings.Join(omissions, "; "))
	}
	return err
}
