package view

import (
	"context"
	"image"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/views"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
)

// Begin follows Show if the case is another, and not an edit of the last. A comparison comes in the window.
// Unless the user has chosen a view, so does any case but a convolution whose several channels all fit.
func (s *Switcher) Begin(first bool) {
	sc := s.scene
	if sc.Difference != nil && !first || !s.chosen && !s.backward {
		s.wanted, s.chosen = Window, false
		s.open()
	}
	if s.chosen || !mayOpenInChannels(sc) {
		return
	}
	s.host.Compute(func(limit.Limits) func() {
		source, err := views.Channels.Open(context.Background(), sc.Subject)
		return func() {
			if err == nil && s.scene == sc && !s.chosen {
				s.offer = source
			}
		}
	})
}

// mayOpenInChannels reports whether a scene is a plain convolution of several channels, and small enough to try.
func mayOpenInChannels(sc *scene.Scene) bool {
	const mostElements = 1 << 12
	plain := sc.Operator.Is(catalog.Convolution) && sc.Slides() && !sc.Masked() && sc.Difference == nil
	return plain && sc.Geometry.Channels*sc.Geometry.Filters > 1 && views.Channels.Suits(sc.Subject) == nil &&
		sc.Output.Shape.Len()+sc.Given[0].Shape.Len() <= mostElements
}

// weighOffer goes to the channels if they fit a size of canvas.
func (s *Switcher) weighOffer(size image.Point) {
	source := s.offer
	s.offer = nil
	s.display.Show(source, source.Find(s.selection()))
	if s.display.Fits(size) {
		s.wanted, s.source = views.Channels.Name, source
		s.shown = opening{s.scene.Subject, s.wanted}
		s.asked = s.shown
	}
}
