package cli

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/figure"
	"github.com/opexplorer/opexplorer/internal/teach/views"
	"github.com/opexplorer/opexplorer/ops"
)

func (e *exporter) caseUse() caseUse {
	written := false
	use := e.eachCase(func(ctx context.Context, entry casefile.Entry) error {
		if written {
			return errors.New("-o holds one figure, and an earlier case has filled it")
		}
		err := e.drawCase(ctx, entry.Case)
		written = err == nil
		return err
	})
	// A file that holds no cases at all, such as a photo, would get an error for each of its lines.
	each := use.run
	use.run = func(ctx context.Context, entries iter.Seq[casefile.Entry]) error {
		return each(ctx, func(yield func(casefile.Entry) bool) {
			refused := false
			for entry := range entries {
				if (entry.Err == nil || !refused) && !yield(entry) {
					return
				}
				refused = refused || entry.Err != nil
			}
		})
	}
	use.complete = true
	return use
}

func (e *exporter) drawCase(ctx context.Context, c ops.Case) error {
	if err := e.checkFlags(); err != nil {
		return err
	}
	var at []int
	if e.at != "" {
		var err error
		if at, err = parseIndex(e.at, c); err != nil {
			return err
		}
	}
	source, err := e.openCase(ctx, c, at)
	if err != nil {
		return err
	}
	return e.save(ctx, source)
}

// openCase puts the cursor on an output, given as it is stored, unless that is nil.
func (e *exporter) openCase(ctx context.Context, c ops.Case, at []int) (diagram.Source, error) {
	s, err := explain.Open(c, figure.Notation)
	if err != nil {
		return nil, err
	}
	if at == nil {
		return e.openView(ctx, s, nil)
	}
	if _, err := s.Definition.Explain(at...); err != nil {
		return nil, err
	}
	source, err := e.openView(ctx, s, s.Logical(at))
	if err != nil {
		return nil, err
	}
	cursor := source.Find(s.Logical(at))
	e.Cursor = &cursor
	return source, nil
}

// openView opens the view that --view names. Without that it is the window,
// unless all channels of a convolution fit and no flag asks for one of them.
func (e *exporter) openView(ctx context.Context, s *explain.Subject, at []int) (views.Source, error) {
	var channel *int
	if e.cmd.PersistentFlags().Changed("input-channel") {
		channel = &e.inputChannel
	}
	if e.view == "" && views.Backward.Suits(s) == nil {
		e.view = views.Backward.Name
	}
	onePlane := channel != nil || at != nil && figure.IsAnimated(e.path)
	if e.view == "" && !onePlane {
		if source := allChannels(ctx, s); source != nil {
			return source, nil
		}
		if source := e.everyFilter(ctx, s); source != nil {
			return source, nil
		}
	}
	if e.view == "" || e.view == views.Window.Name {
		return views.OpenWindow(ctx, s, at, channel)
	}
	view, err := views.Choose(e.view, s)
	if err != nil {
		return nil, err
	}
	if channel != nil {
		return nil, fmt.Errorf("--input-channel belongs to the window view, not to --view %s", e.view)
	}
	return view.Open(ctx, s)
}

// allChannels returns the channels view of a convolution that has several
// channels or filters, if a slide shows all of one image with legible numbers.
func allChannels(ctx context.Context, s *explain.Subject) views.Source {
	g := s.Geometry
	kernel, _ := s.Find(catalog.Weights)
	if !s.Operator.Is(catalog.Convolution) || g.Channels*g.Filters == 1 || views.Channels.Suits(s) != nil {
		return nil
	}
	cells := kernel.Shape.Len() + (s.Input(0).Shape.Len()+s.Result.Shape.Len())/g.Batch
	if cells > figure.Room.X*figure.Room.Y {
		return nil
	}
	source, err := views.Channels.Open(ctx, s)
	if err != nil || figure.LegibleCells(source) < cells {
		return nil
	}
	return source
}

// everyFilter returns the channels view for a GIF of several filters, of which the window view would reach only one.
// For a large layer or a picture, which that view shows better and sooner, it only says so.
func (e *exporter) everyFilter(ctx context.Context, s *explain.Subject) views.Source {
	const mostFilters, mostCells = 64, 600
	g := s.Geometry
	if !figure.IsAnimated(e.path) || !s.Operator.Is(catalog.Convolution) || g.Filters == 1 ||
		views.Channels.Suits(s) != nil {
		return nil
	}
	if g.Filters <= mostFilters && s.Input(0).Shape.Len() <= mostCells*g.Batch*g.Channels {
		if source, err := views.Channels.Open(ctx, s); err == nil {
			return source
		}
	}
	e.remark(fmt.Sprintf("the GIF steps through one of %d filters; --view channels reaches them all", g.Filters))
	return nil
}
