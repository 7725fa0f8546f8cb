package requant

import (
	"math"
	"math/rand/v2"
	"sort"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
)

// splitCode is the form Split for the first lane. Float64 holds each multiply-add exactly.
func splitCode(p *Params, s *Scale16, sum int32) int32 {
	towardZero := func(x float64) float64 { return math.Float64frombits(math.Float64bits(x) &^ (1<<29 - 1)) }
	x := float64(float32(sum))
	inner := towardZero(x*float64(s.Low[0]) + math.Copysign(float64(s.Half[0]), x))
	y := int32(towardZero(x*float64(s.High[0]) + inner))
	return min(max(y+p.ZeroPoint, p.Lo), p.Hi)
}

func TestSplitStepsWhereTheRulesDo(t *testing.T) {
	r, chosen := rand.New(rand.NewPCG(1, 2)), 0
	const trials = 2000
	for i := range trials {
		op := ops.Conv2D{OutputScale: 1, Rounding: ops.Rounding(i % 3), OutputZeroPoint: int32(i%2*255 - 128)}
		weight := float32(math.Ldexp(float64(1+r.IntN(1<<r.IntN(24))), -40))
		input := []float32{1, 0.5 + r.Float32()}[i/6%2]
		_, exponent := math.Frexp(float64(weight))
		p := New(scalar(op, input, float32(math.Ldexp(float64(weight), r.IntN(20)-16-exponent))))
		p.PreferSplit()
		if p.Form != Split {
			continue
		}
		chosen++
		s := p.Scale16(func(int) int { return 0 })
		for code := p.Lo + 1; code <= p.Hi; code++ {
			const reach = 1 << 25
			step := int32(sort.Search(2*reach, func(i int) bool { return p.Apply(0, int32(i-reach)) >= code }) - reach)
			for _, sum := range []int32{step - 1, step, reach, -reach} {
				if got, want := splitCode(&p, &s, sum), p.Apply(0, sum); got != want {
					t.Fatalf("%d times %+v under %v is %d, want %d", sum, p.Multipliers[0], p.Rounding, got, want)
				}
			}
		}
	}
	if chosen < trials/3 {
		t.Errorf("only %d of %d multipliers were split", chosen, trials)
	}
}
