package views

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"math"
	"sync"

	"github.com/opexplorer/opexplorer/internal/base/progress"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// isPicture reports whether a plane has so many cells that nobody reads their numbers.
func isPicture(bounds image.Rectangle) bool {
	return bounds.Dy() > 24 || bounds.Dx() > 60 || bounds.Dx()*bounds.Dy() > 600
}

// isFlat reports whether a plane is a long strip, which leaves no room beside it.
func isFlat(bounds image.Rectangle) bool { return bounds.Dx() > 8 && bounds.Dx() > 4*bounds.Dy() }

// planeCache holds what takes long to find of the planes that have been drawn.
type planeCache struct {
	*explain.Subject
	outputs, ranges sync.Map // by planeKey
}

func planeKey(p explain.Plane) string {
	return fmt.Sprint(p.Name, explain.WithLastTwo(p.Index, image.Point{}))
}

// rangeOf returns that of a given tensor's plane.
func (c *planeCache) rangeOf(p explain.Plane) diagram.Range {
	if known, ok := c.ranges.Load(planeKey(p)); ok {
		return known.(diagram.Range)
	}
	var r diagram.Range
	for at := range diagram.Points(p.Bounds) {
		r.Include(valueAt(p, at))
	}
	c.ranges.Store(planeKey(p), r)
	return r
}

// valueAt is Plane.Value, without the cost of its text.
func valueAt(p explain.Plane, at image.Point) float64 {
	if at.In(p.Inside()) {
		return p.Data.Float(p.Offset(explain.WithLastTwo(p.Index, at)...))
	}
	value, _ := p.Value(at, 1)
	return value
}

// outputPlane is one plane of the output, by ref. Of a large one only some rows and columns are computed.
type outputPlane struct {
	explain.Plane
	diagram.Range
	every   int // rows and columns
	columns int // of floats and ints
	floats  []float64
	ints    []int64
}

func (c *planeCache) output(ctx context.Context, index []int) (*outputPlane, error) {
	const mostCells, mostTerms = 1 << 19, 1 << 26
	p := &outputPlane{Plane: c.Plane(c.Result, index), every: 1}
	if known, ok := c.outputs.Load(planeKey(p.Plane)); ok {
		return known.(*outputPlane), nil
	}
	trace, err := c.Definition.Explain(p.Stored(index)...)
	if err != nil {
		return nil, err
	}
	size := p.Bounds.Size()
	computed := func(length int) int { return (length-1)/p.every + 1 }
	for computed(size.X)*computed(size.Y) > min(mostCells, mostTerms/max(len(trace.Terms), 1)) {
		p.every++
	}
	p.columns = computed(size.X)
	for y := 0; y < size.Y; y += p.every {
		progress.Report(ctx, "computing rows", y, size.Y)
		for x := 0; x < size.X; x += p.every {
			cell, err := c.Definition.Cell(p.Stored(explain.WithLastTwo(index, image.Pt(x, y)))...)
			if err != nil {
				return nil, err
			}
			p.floats, p.ints = append(p.floats, cell.Float), append(p.ints, cell.Int)
			p.Include(cell.Float)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	c.outputs.Store(planeKey(p.Plane), p)
	return p, nil
}

// cell returns the computed cell that stands for a position.
func (p *outputPlane) cell(at image.Point) ref.Cell {
	i := at.Y/p.every*p.columns + at.X/p.every
	return ref.Cell{Float: p.floats[i], Int: p.ints[i]}
}

// strongest returns the first of some cells that has the greatest magnitude.
func (p *outputPlane) strongest(cells image.Rectangle) image.Point {
	best, greatest := cells.Min, -1.0
	for i, v := range p.floats {
		at := image.Pt(i%p.columns, i/p.columns).Mul(p.every)
		if at.In(cells) && math.Abs(v) > greatest {
			best, greatest = at, math.Abs(v)
		}
	}
	return best
}

// colourPlanes shows three planes as red, green and blue.
type colourPlanes struct {
	bounds image.Rectangle
	white  float64
	value  func(channel int, at image.Point) float64
}

func (c colourPlanes) ColorModel() color.Model { return color.RGBAModel }
func (c colourPlanes) Bounds() image.Rectangle { return c.bounds }

func (c colourPlanes) At(x, y int) color.Color {
	level := func(channel int) uint8 {
		return uint8(math.Round(255 * min(max(c.value(channel, image.Pt(x, y))/c.white, 0), 1)))
	}
	return color.RGBA{level(0), level(1), level(2), 0xff}
}

// whiteOf returns the value of white in a photo whose values have a range, or 0 if no photo's have it.
func whiteOf(r diagram.Range) float64 {
	for _, white := range []float64{1, math.MaxUint8, math.MaxUint16} {
		if r.Low == 0 && r.High > white/16 && r.High <= white*1.001 {
			return white
		}
	}
	return 0
}

// colourIndexes returns the index of each channel at an index, if a tensor is large images of three channels.
func colourIndexes(p explain.Plane) (indexes [][]int) {
	axis := len(p.Shape) - 3
	if axis < 0 || axis > 1 || p.Shape[axis] != 3 || p.IsSignal() || !isPicture(p.Inside()) || isFlat(p.Inside()) {
		return nil
	}
	for channel := range 3 {
		indexes = append(indexes, append([]int{}, p.Index...))
		indexes[channel][axis] = channel
	}
	return indexes
}

// photo returns the image that a plane is a channel of, or nil if its tensor looks like no photo.
func (c *planeCache) photo(p explain.Plane) image.Image {
	var planes []explain.Plane
	var all diagram.Range
	for _, index := range colourIndexes(p) {
		planes = append(planes, c.Plane(p.Tensor, index))
		all = all.Union(c.rangeOf(planes[len(planes)-1]))
	}
	if whiteOf(all) == 0 {
		return nil
	}
	return colourPlanes{p.Bounds, whiteOf(all), func(channel int, at image.Point) float64 {
		return valueAt(planes[channel], at)
	}}
}

// outputPhoto is photo for the output, which must keep within the input's white.
func (c *planeCache) outputPhoto(p explain.Plane, white float64) image.Image {
	var planes []*outputPlane
	for _, index := range colourIndexes(p) {
		plane, err := c.output(context.Background(), index)
		if err != nil || plane.Low < 0 || plane.High > white*1.001 {
			return nil
		}
		planes = append(planes, plane)
	}
	if planes == nil {
		return nil
	}
	return colourPlanes{p.Bounds, white, func(channel int, at image.Point) float64 {
		return planes[channel].cell(at).Float
	}}
}
