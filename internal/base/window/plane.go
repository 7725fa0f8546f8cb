package window

// Package ops keeps its windows as pairs, and imports this package. So two of
// its types are spelled out here, and the compiler holds them to the originals.
type (
	// Geometry is ops.Geometry, with Pair for ops.HW.
	Geometry[Pair ~[2]int] = struct {
		Batch, Channels, Filters, Groups                 int
		In, Window, Out, Stride, Dilation, Before, After Pair
	}
	// Padding is ops.Padding, with Auto for ops.AutoPad.
	Padding[Auto ~uint8] = struct {
		Auto                     Auto
		Top, Bottom, Left, Right int
	}
)

// Plane returns the window over rows and columns that an operator's settings describe.
func Plane[Pair ~[2]int, Auto ~uint8](in, taps, stride, dilation Pair, p Padding[Auto]) Window {
	return Window{Rule: Rule(p.Auto), Axes: []Axis{
		{In: in[0], Taps: taps[0], Stride: stride[0], Dilation: dilation[0], Before: p.Top, After: p.Bottom},
		{In: in[1], Taps: taps[1], Stride: stride[1], Dilation: dilation[1], Before: p.Left, After: p.Right},
	}}
}

// Along returns the rows (0) or the columns (1) of an ops.Geometry.
func Along[Pair ~[2]int](g Geometry[Pair], i int) Axis {
	return Axis{g.In[i], g.Out[i], g.Window[i], g.Stride[i], g.Dilation[i], g.Before[i], g.After[i]}
}

// With returns an ops.Geometry with other rows and columns.
func With[Pair ~[2]int](g Geometry[Pair], axes ...Axis) Geometry[Pair] {
	for i, a := range axes {
		g.In[i], g.Out[i], g.Before[i], g.After[i] = a.In, a.Out, a.Before, a.After
		g.Window[i], g.Stride[i], g.Dilation[i] = a.Taps, a.Stride, a.Dilation
	}
	return g
}
