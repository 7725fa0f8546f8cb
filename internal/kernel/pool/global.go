package pool

import "github.com/opexplorer/opexplorer/internal/base/intmath"

// splitGlobal cuts a large global pooling of few lanes into two, because it has
// too few outputs to keep the registers and the threads busy. The first takes a
// group of pixels for one of more lanes, and folds each chunk of such groups.
// The second folds what that leaves, and divides.
//
//	chunk 0  | p0 p1 | p2 p3 | p4  p5  |  →  | p0+p2+p4   p1+p3+p5  |  ↘
//	chunk 1  | p6 p7 | p8 p9 | p10 p11 |  →  | p6+p8+p10  p7+p9+p11 |  →  the output
func (s shape) splitGlobal(l loops) (first, second shape, ok bool) {
	pixels, pixelBytes := s.down.in*s.across.in, s.lanes*l.size
	few := s.lanes > 1 && pixelBytes < 2*pieceBytes
	if !s.down.whole() || !s.across.whole() || !few || pixels*pixelBytes < taskBytes {
		return shape{}, shape{}, false
	}
	group := max(pieceBytes/pixelBytes, 1)
	for pixels%group != 0 {
		group--
	}
	groups := pixels / group
	chunk := intmath.CeilDiv(taskBytes, group*pixelBytes)

	first = shape{planes: s.planes, lanes: group * s.lanes, down: chunks(groups, chunk, 1), across: chunks(1, 1, 1)}
	partials, divisor := first.down.out*group, s.down.spans[0].counted*s.across.spans[0].counted
	second = shape{planes: s.planes, lanes: s.lanes, down: chunks(1, 1, 1), across: chunks(partials, partials, divisor)}
	return first, second, true
}

// chunks returns an axis whose windows lie end to end, and all have one divisor.
func chunks(cells, chunk, divisor int) axis {
	a := axis{in: cells, stride: chunk, dilation: 1}
	for first := 0; first < cells; first += chunk {
		a.addOutput(first, min(chunk, cells-first), divisor)
	}
	return a
}
