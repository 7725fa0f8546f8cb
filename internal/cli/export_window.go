package cli

import (
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/files"
	figure "github.com/opexplorer/opexplorer/internal/teach/figure/window"
	"github.com/opexplorer/opexplorer/ops"
)

func (e *exporter) drawWindow(_ context.Context, c ops.Case, at []int) error {
	f, err := figure.New(c, figure.Options{At: at, InputChannel: e.inputChannel, Dark: e.Dark, Width: e.Width, Delay: e.Delay})
	if err != nil {
		return err
	}
	write := map[string]func(io.Writer) error{".gif": f.GIF, ".svg": f.SVG, ".png": f.PNG}
	return files.Write(e.path, write[strings.ToLower(filepath.Ext(e.path))])
}
