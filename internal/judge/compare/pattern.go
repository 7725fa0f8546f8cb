package compare

import (
	"fmt"
	"math"
)

const (
	// An agreement of signs is a pattern if it outweighs the disagreement by this
	// share of the cells, and by this many times the root of their number, which
	// chance gives once in 10⁷.
	leastLead       = 0.5
	leastDeviations = 5.5
	// leastValues keeps one error that repeats, as on a blank image, from counting as many.
	leastValues = 24
)

// signs counts the directions of the errors that rounding does not account for.
// Those of a right output point either way.
type signs struct {
	cells  int
	up     int // errors above the right value, less those below
	output int // errors with the output's sign, less those against it
	bias   int // the same for the bias
	values map[float64]struct{}
}

func sign(v float64) int {
	switch {
	case v > 0:
		return 1
	case v < 0:
		return -1
	}
	return 0
}

func (s *signs) include(got, want, bias float64) {
	direction := sign(got - want)
	s.cells++
	s.up += direction
	s.output += direction * sign(want)
	s.bias += direction * sign(bias)
	s.note(got)
}

func (s *signs) note(value float64) {
	if s.values == nil {
		s.values = map[float64]struct{}{}
	}
	if len(s.values) < leastValues {
		s.values[value] = struct{}{}
	}
}

func (s *signs) merge(other signs) {
	s.cells += other.cells
	s.up += other.up
	s.output += other.output
	s.bias += other.bias
	for value := range other.values {
		s.note(value)
	}
}

// leads reports whether one of the counts is beyond chance.
func (s *signs) leads(count int) bool {
	cells := float64(s.cells)
	return len(s.values) >= leastValues &&
		math.Abs(float64(count)) >= max(leastLead*cells, leastDeviations*math.Sqrt(cells))
}

// pattern names what the errors of some channels follow, or returns "".
func pattern(channels []channel) string {
	var all signs
	leaning, strongest := 0, 0
	for i := range channels {
		s := &channels[i].signs
		all.merge(*s)
		if !s.leads(s.up) && !s.leads(s.output) {
			continue
		}
		if leaning == 0 || s.cells > channels[strongest].signs.cells {
			strongest = i
		}
		leaning++
	}
	followsBias, followsOutput := all.leads(all.bias), all.leads(all.output)
	switch {
	case leaning == 1 && len(channels) > 1 && 2*channels[strongest].signs.cells > all.cells:
		return fmt.Sprintf("channel %d", strongest)
	case followsBias && all.bias*all.bias > all.output*all.output:
		return "the bias"
	case followsOutput:
		return "the output"
	case leaning > 0 || all.leads(all.up):
		return "the channel"
	}
	return ""
}
