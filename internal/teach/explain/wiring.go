package explain

import (
	"fmt"

	"github.com/opexplorer/opexplorer/internal/base/words"
)

// Wiring names the pattern in which a convolution's filters read its channels, and says what it means.
// After a comma the name may have a detail.
func (s *Subject) Wiring() (name, meaning string) {
	g := s.Geometry
	reads, makes := g.Channels/g.Groups, g.Filters/g.Groups
	switch {
	case g.Channels == 1 && g.Filters == 1:
		return "Single channel", "One filter reads the only input channel."
	case g.Groups == 1 && s.Taps() == 1:
		return "Dense, pointwise", "Every filter mixes all input channels, one pixel at a time."
	case g.Groups == 1:
		return "Dense", "Every filter reads every input channel."
	case reads == 1 && makes == 1:
		return "Depthwise", "Each input channel has one filter of its own, so channels never mix."
	case reads == 1:
		return fmt.Sprint("Depthwise, multiplier ", makes),
			fmt.Sprintf("Each input channel has %d filters of its own, so channels never mix.", makes)
	}
	return fmt.Sprintf("Grouped, %d groups", g.Groups),
		fmt.Sprintf("Each group of %d input channels has %s. Groups never mix.", reads, words.Plural(makes, "filter"))
}

// Taps counts those of the window in one channel.
func (s *Subject) Taps() int {
	taps := 1
	for _, a := range s.Definition.Axes() {
		taps *= a.Window
	}
	return taps
}
