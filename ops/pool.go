package ops

// pool sizes either kind of pooling, from the settings that both have.
func (c *checker) pool(op *MaxPool2D, inputs []Spec) (g Geometry, output Spec) {
	if !c.ok() {
		return g, output
	}
	g = c.image(inputs[0], op.Layout)
	g.Window = op.Window
	if !c.steps(&g, op.Stride, op.Dilation, op.Padding) {
		return g, output
	}
	for axis := range 2 {
		c.slideAxis(&g, axis, op.Padding.Auto, op.CeilMode)
		if c.ok() {
			c.realTaps(g, axis)
		}
	}
	output = inputs[0]
	output.Shape = g.outputShape(op.Layout)
	return g, output
}

// realTaps checks that every window along an axis has a tap inside the input.
func (c *checker) realTaps(g Geometry, axis int) {
	const rule = "every window needs a tap inside the input"
	n, stride, dilation, before := g.In[axis], g.Stride[axis], g.Dilation[axis], g.Before[axis]
	switch {
	case before >= g.extent(axis):
		c.fail("padding", "%d before the input's %s holds all of the first window, which spans %d; %s",
			before, axisNames[axis], g.extent(axis), rule)
	case (g.Out[axis]-1)*stride-before >= n:
		c.fail("padding", "%d after the input's %s holds all of the last window, which spans %d; %s",
			g.After[axis], axisNames[axis], g.extent(axis), rule)
	case dilation > n:
		// A window that starts at p < 0 first reaches cell p mod d, and so misses
		// the input if ⌊(p + d − n) / d⌋ exceeds ⌊p / d⌋.
		windows, first := min(g.Out[axis], (before+stride-1)/stride), dilation-before%dilation
		if floorSum(windows, stride, first+dilation-n, dilation) != floorSum(windows, stride, first, dilation) {
			c.fail("dilation", "%d lets a window step over the input's whole %s of %d; %s", dilation, axisNames[axis], n, rule)
		}
	}
}

// floorSum returns Σ ⌊(a·i + b) / m⌋ over 0 ≤ i < n, for a, b ≥ 0, in logarithmic
// time. It counts the lattice points under a line: each round takes out the
// whole multiples of m and exchanges the axes, as Euclid's algorithm does.
func floorSum(n, a, b, m int) (sum int) {
	for n > 0 {
		sum += n*(n-1)/2*(a/m) + n*(b/m)
		top := a%m*n + b%m
		n, a, b, m = top/m, m, top%m, a%m
	}
	return sum
}
