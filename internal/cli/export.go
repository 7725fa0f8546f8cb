package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/progress"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/internal/teach/figure"
	"github.com/opexplorer/opexplorer/ops"
)

func init() { commands = append(commands, exportCommand) }

var figureFormats = map[string]func(*figure.Figure, io.Writer) error{
	".gif": (*figure.Figure).GIF, ".svg": (*figure.Figure).SVG, ".png": (*figure.Figure).PNG,
}

type exportFlags struct {
	figure.Options
	path, at string
}

func exportCommand(a *app) *cobra.Command {
	var e exportFlags
	cmd := &cobra.Command{
		Use:   "export OP | CASES -o FILE",
		Short: "Draw the stepping window as a GIF, or one frame as SVG or PNG",
		Example: "  opexplorer export conv2d --input 5x5 --kernel 3x3 --padding same -o conv.gif\n" +
			"  opexplorer export case.json --at 1,2 --dark -o slide.svg",
		Annotations: map[string]string{"flags": "-o figure.gif"},
	}
	flags := cmd.PersistentFlags()
	flags.StringVarP(&e.path, "output", "o", "", "the `FILE` to write: .gif, .svg or .png")
	flags.StringVar(&e.at, "at", "",
		"the output cell's `INDEX`, as in 1,2 or 0,3,1,2; a GIF steps through that cell's channel")
	flags.IntVar(&e.InputChannel, "input-channel", 0, "which to show of the input channels that the cell reads, from 0")
	flags.BoolVar(&e.Dark, "dark", false, "draw on a dark background")
	flags.IntVar(&e.Width, "width", 1600, "the figure's width in `PIXELS`")
	flags.DurationVar(&e.Delay, "delay", 700*time.Millisecond, "the time between a GIF's frames")
	written := false
	use := a.eachCase(func(ctx context.Context, entry casefile.Entry) error {
		if written {
			return errors.New("-o holds one figure, and an earlier case has filled it")
		}
		err := a.export(ctx, entry.Case, e)
		written = err == nil
		return err
	})
	use.complete = true
	a.takeCases(cmd, use)
	return cmd
}

func (a *app) export(ctx context.Context, c ops.Case, e exportFlags) error {
	extension := strings.ToLower(filepath.Ext(e.path))
	write := figureFormats[extension]
	switch {
	case e.path == "":
		return errors.New("-o is missing; name a .gif, .svg or .png file")
	case write == nil:
		return fmt.Errorf("-o %s must end in .gif, .svg or .png", words.Quote(e.path))
	case e.Width < 400 || e.Width > 3840:
		return fmt.Errorf("--width %d must be from 400 to 3840", e.Width)
	case e.Delay < 20*time.Millisecond || e.Delay > time.Minute:
		return fmt.Errorf("--delay %v must be from 20ms to 1m", e.Delay)
	}
	if e.at != "" {
		at, err := parseIndex(e.at, c)
		if err != nil {
			return err
		}
		e.At = at
	}
	e.Report = func(what string, done, total int) { progress.Report(ctx, what, done, total) }
	f, err := figure.New(c, e.Options)
	if err != nil {
		return err
	}
	if err := files.Write(e.path, func(w io.Writer) error { return write(f, w) }); err != nil {
		return err
	}
	if notes := f.Omissions(extension == ".gif"); len(notes) > 0 {
		a.notef("%s: %s", e.path, strings.Join(notes, "; "))
	}
	return nil
}
