package ui

import (
	"context"

	"github.com/opexplorer/opexplorer/internal/base/progress"
	"github.com/opexplorer/opexplorer/internal/format/feed"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/pairing"
	"github.com/opexplorer/opexplorer/internal/teach/alive"
	"github.com/opexplorer/opexplorer/ui/internal/app"
)

// runsModel reports whether the options ask for a network's real activations.
func (o Options) runsModel() bool {
	return len(o.Inputs)+len(o.Mean)+len(o.Std) > 0 || o.Got != "" || o.Map != "" || alive.IsBuiltin(o.Path)
}

// openAlive reads the model with its input and its dump, so that a bad file is refused before the screen is taken.
func openAlive(ctx context.Context, o Options, config *app.Config) (err error) {
	progress.Say(ctx, "reading "+o.Path)
	config.Precision = o.Precision
	config.Alive, err = alive.Open(ctx, pairing.Request{
		Model: o.Path, Got: o.Got, Map: o.Map, Input: feed.Sources{Texts: o.Inputs, Mean: o.Mean, Std: o.Std},
		Options: model.Options{InputShapes: o.InputShapes, Limits: config.Limits}, Fast: o.Fast,
	})
	if err == nil && o.Precision == "" {
		config.Tolerance, _ = compare.ParseTolerance(config.Alive.Precision()) // It is empty, or a precision's name.
	}
	return err
}
