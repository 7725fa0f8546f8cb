package compare

import "math"

const (
	// biasFit is the share of a bias by which an error may differ from it, and still fit.
	biasFit = 1.0 / 8
	// A whole channel may have one error. That fits its bias to within 2⁻ⁿ by a chance
	// of 2⁻ⁿ⁻¹, so the bits of all channels add up. These many make it one in 10⁷.
	leastBits = 24
)

// biasVotes counts the cells of a channel whose error is just their bias. That
// shows a dropped bias even if it is smaller than rounding could be.
type biasVotes struct {
	cells, fitting int
	bits           int     // to which they fit, added up
	example        float64 // the largest of the values that fit
}

// include reports whether the cell fits.
func (b *biasVotes) include(got, want, bias float64) bool {
	vote := biasVotes{cells: 1}
	if misfit := math.Abs((got - want + bias) / bias); misfit < biasFit {
		vote.fitting, vote.example = 1, math.Abs(got)
		vote.bits = -math.Ilogb(max(misfit, 0x1p-24))
	}
	b.merge(vote)
	return vote.fitting > 0
}

func (b *biasVotes) merge(other biasVotes) {
	*b = biasVotes{b.cells + other.cells, b.fitting + other.fitting, b.bits + other.bits, max(b.example, other.example)}
}

// lacksBias reports whether most channels fit a dropped bias, and more closely
// than by chance. Channels that give the same values count once.
func lacksBias(channels []channel) bool {
	voting, fitting, bits, seen := 0, 0, 0, map[float64]bool{}
	for _, c := range channels {
		votes := c.bias
		if votes.cells > 0 {
			voting++
		}
		if 4*votes.fitting <= 3*votes.cells {
			continue
		}
		fitting++
		if !seen[votes.example] {
			bits += votes.bits / votes.fitting
		}
		seen[votes.example] = true
	}
	return bits >= leastBits && 3*fitting >= 2*voting
}
