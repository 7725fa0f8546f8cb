package field

import (
	"errors"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

func (r *reach) resize(op *ops.Resize, in, out ops.Shape) {
	axes, shape := dims.OrLast(op.Axes, max(len(op.Size), len(op.Scale)), len(in)), slices.Clone(in)
	if !r.lines[2].resizable {
		r.spread(out)
	}
	for i, resized := range axes {
		n, m, scale := in[resized], out[resized], dims.Entry(op.Scale, i)
		if n == m && (scale == 0 || scale == 1) && op.Coordinates != ops.CoordinatesHalfPixelUnshifted {
			continue
		}
		r.along(resized, shape, m, func(a axis) (axis, error) { return a.resize(op, n, m, scale) })
		shape[resized] = m
	}
}

// fraction returns a scale as p/q in lowest terms. A zero scale stands for m/n.
func fraction(scale float32, m, n int) (p, q int, err error) {
	for q := 1; scale != 0 && scale != float32(m)/float32(n); q++ {
		p := math.Round(float64(scale) * float64(q))
		if q > mostPhases || p > mostPhases {
			return 0, 0, errPhases
		}
		if float32(p)/float32(q) == scale {
			return int(p), q, nil
		}
	}
	common := intmath.GCD(m, n)
	return m / common, n / common, nil
}

// resize makes m cells of n. At the scale p/q, output o samples at x = (2·q·o + offset) / (2·p).
func (a axis) resize(op *ops.Resize, n, m int, scale float32) (axis, error) {
	p, q, err := fraction(scale, m, n)
	if err != nil {
		return a, err
	}
	// A filter reads the cells that are less than its radius from x.
	radius := 1.0
	if op.Interpolation == ops.InterpolationCubic {
		radius = 2
	}
	widened := op.Antialias && q > p
	if widened {
		radius *= float64(q) / float64(p)
	}
	offset := 0
	switch rule := op.Coordinates; {
	case rule == ops.CoordinatesAlignCorners && m > 1:
		p, q, _ = fraction(0, m-1, n-1)
	case rule == ops.CoordinatesHalfPixel || rule == ops.CoordinatesPyTorchHalfPixel && m > 1:
		offset = q - p
	case rule == ops.CoordinatesHalfPixelSymmetric:
		offset = q - p + n*p - m*q
	case rule == ops.CoordinatesHalfPixelUnshifted:
		offset = q
	}
	if radius > mostPhases {
		return a, errors.New("the filter of a resize is too wide to follow")
	}
	extent := int(math.Ceil(radius*float64(2*p) - 1e-6))
	return a.resample(q, p, func(o int) span {
		x := 2*q*o + offset
		if op.Interpolation == ops.InterpolationNearest || x%(2*p) == 0 && !widened {
			return a.at(nearest(op.Nearest, x, p))
		}
		s := nothing
		for i := floorDiv(x-extent, 2*p) + 1; i < ceilDiv(x+extent, 2*p); i++ {
			s = s.union(a.at(i))
		}
		return s
	})
}

// nearest rounds x / (2·p) to a cell.
func nearest(rule ops.NearestRule, x, p int) int {
	switch rule {
	case ops.NearestHalfDown:
		return ceilDiv(x-p, 2*p)
	case ops.NearestHalfUp:
		return floorDiv(x+p, 2*p)
	case ops.NearestCeil:
		return ceilDiv(x, 2*p)
	}
	return floorDiv(x, 2*p)
}

// gather picks among n cells by constant indices, which must move on in a pattern that repeats.
func (a axis) gather(indices *graph.Value, n int) (axis, error) {
	t, err := indices.Settings()
	if err != nil {
		return a, err
	}
	picks := make([]int, indices.Shape.Len())
	for i := range picks {
		picks[i] = int(t.Int(i)+int64(n)) % n
	}
	if len(picks) == 1 {
		return picking(picks[0], 1)(a)
	}
	for period := 1; period <= min(len(picks)/2, mostPhases); period++ {
		advance, end := picks[period]-picks[0], period
		for end < len(picks) && picks[end]-picks[end-period] == advance {
			end++
		}
		if advance > 0 && end == len(picks) {
			return a.resample(advance, period, func(o int) span { return a.at(picks[o%period] + o/period*advance) })
		}
	}
	return a, errors.New("rows or columns are gathered in no regular pattern")
}
