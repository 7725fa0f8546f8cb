package scheme

import (
	"math"
	"testing"
)

// apply runs a transform, and forgets each value after its last use.
func apply(t *testing.T, transform Transform, values []float64) (results []float64) {
	for _, sum := range transform.Sums {
		total := 0.0
		for _, term := range sum.Terms {
			if float64(float32(term.Factor)) != term.Factor {
				t.Errorf("the factor %v is not exact in float32", term.Factor)
			}
			total += term.Factor * values[term.Value]
			if term.LastUse {
				values[term.Value] = math.NaN()
			}
		}
		if sum.IsResult {
			results = append(results, total)
		} else {
			values = append(values, total)
		}
	}
	if len(values) > MostValues {
		t.Errorf("a transform has %d values", len(values))
	}
	return results
}

// A scheme is bilinear, so it is right if it is for each single input with each single tap.
func TestSchemesCorrelate(t *testing.T) {
	for _, s := range All {
		if s.Outputs > MostOutputs || s.Taps > MostTaps || s.Points > MostPoints {
			t.Errorf("%v is too large", s)
		}
		for i := range s.Points * s.Taps {
			input, tap := i/s.Taps, i%s.Taps
			d := make([]float64, s.Points)
			d[input] = 1
			points := apply(t, s.Spread, d)
			for p := range points {
				points[p] *= s.G[s.RowOf[p]][tap]
			}
			outputs := apply(t, s.Collect, points)
			for output := range s.Outputs {
				want := 0.0
				if output*s.Stride+tap == input {
					want = 1
				}
				if !(math.Abs(outputs[output]-want) < 1e-14) {
					t.Errorf("%v: input %d and tap %d give output %d as %v", s, input, tap, output, outputs[output])
				}
			}
		}
	}
}
