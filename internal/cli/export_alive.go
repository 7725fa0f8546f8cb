package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/progress"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/internal/format/feed"
	"github.com/opexplorer/opexplorer/internal/format/modelfile"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/internal/judge/pairing"
	"github.com/opexplorer/opexplorer/internal/teach/alive"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
)

func init() { exportKinds = append(exportKinds, exportAlive) }

// aliveExport is the flags of export for a model that runs on an input.
type aliveExport struct {
	*exporter
	sources *feed.Sources
	padMode string
}

func exportAlive(e *exporter) exportKind {
	x := &aliveExport{exporter: e, sources: e.addSources(e.cmd)}
	e.cmd.Flags().StringVar(&x.padMode, "pad-mode", "",
		"of a model with --input: the padding `MODE` of every convolution (default reflect, where a view compares)")
	claims := func(argument string) bool {
		runs := slices.ContainsFunc([]string{"input", "mean", "std", "pad-mode"}, e.cmd.Flags().Changed)
		needsInput := slices.Contains([]alive.View{alive.MapsView, alive.DifferenceView}, alive.View(e.view))
		return runs || alive.IsBuiltin(argument) || needsInput && modelfile.Is(argument)
	}
	return exportKind{claims, x.open}
}

func (x *aliveExport) open(ctx context.Context, path string) (diagram.Source, error) {
	if err := refuseFlags(x.cmd, "is not for a model", "step", "input-channel"); err != nil {
		return nil, err
	}
	progress.Say(ctx, "running "+path)
	options := model.Options{InputShapes: x.shapes, Limits: x.limits}
	n, err := alive.Open(ctx, pairing.Request{Model: path, Input: *x.sources, Options: options, Fast: x.fast})
	if err != nil {
		return nil, err
	}
	x.remark(n.Remarks...)
	view := cmp.Or(alive.View(x.view), alive.MapsView)
	choice := alive.Choice{Level: n.First(), Difference: view == alive.DifferenceView}
	choice.Side, err = n.SideFor(view)
	if err == nil && x.padMode != "" {
		choice.Side, err = n.Padding(param.Word(x.padMode))
	}
	if err == nil && x.layer != "" {
		choice.Level, err = n.Find(x.layer)
	}
	switch {
	case err != nil:
		return nil, err
	case view == alive.PaddingView:
		return x.openBorder(ctx, n, choice)
	}
	return x.openSheet(ctx, n, choice)
}

func (x *aliveExport) openSheet(ctx context.Context, n *alive.Network, choice alive.Choice) (diagram.Source, error) {
	sheet, err := n.Sheet(ctx, choice)
	if err != nil || x.at == "" {
		return sheet, err
	}
	index, err := param.Ints(x.at)
	if err == nil {
		x.Cursor = new(diagram.Cursor)
		*x.Cursor, err = sheet.At(index)
	}
	if err != nil {
		return nil, fmt.Errorf("--at: %w", err)
	}
	return sheet, nil
}

func (x *aliveExport) openBorder(ctx context.Context, n *alive.Network, choice alive.Choice) (diagram.Source, error) {
	if x.at != "" {
		return nil, errors.New("--at: the padding view selects no cell")
	}
	survey, err := n.Survey(ctx, choice.Side)
	if err != nil {
		return nil, err
	}
	if x.layer == "" {
		choice.Level = n.Last(survey)
	}
	return n.Border(ctx, survey, choice.Level)
}
