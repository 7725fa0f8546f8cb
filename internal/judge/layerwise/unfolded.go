package layerwise

import (
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/judge/compare"
)

// unfoldedRounding returns the error that a port may add to any cell of a product by normalizing after it.
// The model's bias is then β − mean·scale. The port rounds each of those terms, which are about as large as a
// typical output even where they cancel and the cell's own bound is tiny.
func (s *stretch) unfoldedRounding(st *step) float64 {
	const sampled, roundings = 256, 16
	if !isProduct(st.bound(s.own)) {
		return 0
	}
	output := s.own[st.Output]
	var sizes []float64
	for _, offset := range compare.Spread(output.Spec().Shape.Len(), sampled) {
		if size := math.Abs(output.Float(offset)); size > 0 && compare.IsFinite(size) {
			sizes = append(sizes, size)
		}
	}
	if len(sizes) == 0 {
		return 0
	}
	slices.Sort(sizes)
	return roundings * unitOf(output) * sizes[(len(sizes)-1)/2] // The median, which no huge cell moves.
}
