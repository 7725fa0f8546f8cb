package requant

import (
	"math"

	"github.com/opexplorer/opexplorer/ops"
)

// Form is what a vector routine must do. Each serves the fixed-point forms before it.
type Form uint8

// The forms.
const (
	Sums    Form = iota // nothing: the output is the sums
	Fixed               // the formula, in which every left is zero
	Shifted             // the whole formula
	Float               // ops.RoundFloat
	Split               // two float32 products; only [Params.PreferSplit] chooses it
	Wide                // the shifted sum or t may leave int32, so only Apply serves
	Real                // no rounding: the sums of a dynamic product become floats
)

// formOf returns the form for a filter whose sums have magnitudes within bound.
func (p *Params) formOf(f int, bound int64) Form {
	switch {
	case p.Multipliers == nil:
		return Sums
	case p.Rounding == ops.RoundFloat:
		return Float
	}
	m := &p.Multipliers[f]
	// The addend takes t up to 2^(right−1) past the shifted sum. A quarter of int32 is room enough, but for right = 31.
	room := int64(1) << (max(m.right, 30) - 1)
	switch {
	case bound >= (1<<31-room)>>m.left:
		return Wide
	case m.left > 0:
		return Shifted
	}
	return Fixed
}

// Lanes is the number of filters in a Scale.
const Lanes = 8

// Scale is the formula's constants as vectors load them. They multiply unsigned
// numbers, and keep the high halves:
//
//	t = int32((uint32((sum + Offset) << Left) · Factor + Addend) >> 32)
//
// The even and the odd lanes are multiplied apart, which reorders t:
//
//	Left, Factor, Filter   | 0 1 2 3 4 5 6 7 |
//	Addend                 | 0   2   4   6   | 1   3   5   7   |
//	t, Threshold, Right    | 0 2 1 3 4 6 5 7 |
type Scale struct {
	Left             [Lanes]uint32
	Factor           [Lanes]uint32 // twice the fraction, or the bits of the float multiplier
	Addend           [2][Lanes / 2]uint64
	Threshold, Right [Lanes]int32
	High, Low, Half  [Lanes]float32 // of the form Split
	Filter           [Lanes]int
}

var interleaved = [Lanes]int{0, 2, 1, 3, 4, 6, 5, 7}

// Offset returns what makes the shifted sums of filter f unsigned, if the form needs that.
func (p *Params) Offset(f int) uint32 {
	if p.Form != Fixed && p.Form != Shifted {
		return 0
	}
	return 1 << 31 >> p.Multipliers[f].left
}

// Scale returns the constants of the filters that filterOf puts in the lanes.
func (p *Params) Scale(filterOf func(lane int) int) (s Scale) {
	for lane := range Lanes {
		s.Filter[lane] = filterOf(lane)
		switch m := &p.Multipliers[s.Filter[lane]]; p.Form {
		case Float:
			s.Factor[lane] = math.Float32bits(m.Float)
		case Split:
			s.High[lane], s.Low[lane], s.Half[lane] = m.split()
		default:
			s.Left[lane] = uint32(m.left)
			s.Factor[lane], s.Addend[lane%2][lane/2] = m.unsigned()
			s.Threshold[interleaved[lane]], s.Right[interleaved[lane]] = int32(m.threshold), int32(m.right)
		}
	}
	return s
}

// unsigned returns the Factor and the Addend of a Scale.
func (m *Multiplier) unsigned() (uint32, uint64) {
	factor := 2 * uint64(m.Fraction)
	return uint32(factor), 2*uint64(m.addend) - factor<<31 // less the offset's product
}

// Scale16 is a Scale of 16 filters, in which t keeps the order of the lanes.
type Scale16 struct {
	High, Low, Half  [16]float32
	Left, Factor     [16]uint32
	Addend           [2][8]uint64
	Threshold, Right [16]int32
}

// Scale16 returns the constants of the filters that filterOf puts in the lanes.
func (p *Params) Scale16(filterOf func(lane int) int) (s Scale16) {
	for lane := range s.Factor {
		switch m := &p.Multipliers[filterOf(lane)]; p.Form {
		case Float:
			s.Factor[lane] = math.Float32bits(m.Float)
		case Split:
			s.High[lane], s.Low[lane], s.Half[lane] = m.split()
		default:
			s.Left[lane], s.Threshold[lane], s.Right[lane] = uint32(m.left), int32(m.threshold), int32(m.right)
			s.Factor[lane], s.Addend[lane%2][lane/2] = m.unsigned()
		}
	}
	return s
}
