package pairing

import (
	"math"
	"math/bits"
	"slices"

	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
)

// The distances that decide. Unrelated tensors are about 1 apart.
const (
	identical = 3e-7 // nothing is closer, since float32 tells no finer
	tight     = 1e-4 // the same computation, rounded otherwise
	near      = 0.02 // the same with a slight mistake, or in a narrow type
	alike     = 0.3  // still far closer than chance
	unrelated = 1.0
)

// sampleCells is enough to tell a distance within a few per cent.
const sampleCells = 768

// sample has some cells of a tensor. Which ones depends only on how many it has.
type sample []float64

// sampleOf takes the cells at the fractions i·φ mod 1 of the way, which fall in step with no row or channel.
func sampleOf(cells int, at func(offset int) float64) sample {
	const golden = 0x9E3779B97F4A7C15 // 2⁶⁴·(φ − 1)
	s := make(sample, min(cells, sampleCells))
	for i := range s {
		offset := uint64(i)
		if cells > sampleCells {
			offset, _ = bits.Mul64(offset*golden, uint64(cells))
		}
		s[i] = at(int(offset))
	}
	return s
}

func sampleOfTensor(t ops.AnyTensor) sample { return sampleOf(t.Spec().Shape.Len(), t.Float) }

// distance is the error as a share of the spread, so that a common offset makes no two tensors alike:
//
//	d² = Σ(a − b)² / (Σ(a − ā)² + Σ(b − b̄)²) + the share of cells that differ and are not finite
func (a sample) distance(b sample) float64 {
	if len(a) != len(b) || len(a) == 0 {
		return unrelated
	}
	var n, odd, sumA, sumB, squares, errs float64
	for i, x := range a {
		switch y := b[i]; {
		case compare.IsFinite(x) && compare.IsFinite(y):
			n, sumA, sumB = n+1, sumA+x, sumB+y
			squares += x*x + y*y
			errs += (x - y) * (x - y)
		case x != y && !(math.IsNaN(x) && math.IsNaN(y)):
			odd++
		}
	}
	share := odd / float64(len(a))
	if errs > 0 {
		const leastSpread = 1e-4 // of the squares, for a tensor that is nearly constant
		share += errs / max(squares-(sumA*sumA+sumB*sumB)/n, leastSpread*squares)
	}
	if !(share < unrelated) {
		return unrelated
	}
	return max(math.Sqrt(share), identical)
}

// isBlank reports whether several cells are all one number, or all not finite. That could be any layer's.
func (a sample) isBlank() bool {
	for _, x := range a {
		if compare.IsFinite(x) != compare.IsFinite(a[0]) || compare.IsFinite(x) && x != a[0] {
			return false
		}
	}
	return len(a) != 1 || a[0] == 0 || !compare.IsFinite(a[0])
}

// isRectified reports whether the least cell is 0, as after a ReLU.
func (a sample) isRectified() bool { return len(a) > 0 && slices.Min(a) == 0 }
