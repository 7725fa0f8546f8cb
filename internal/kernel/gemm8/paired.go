package gemm8

// A paired kernel halves its multiplications by Winograd's identity for inner products:
//
//	x₀·w₀ + x₂·w₂ = (x₀ + w₂)·(x₂ + w₀) − x₀·x₂ − w₀·w₂
//
// It pairs the words two apart in each four. The terms in x alone are the row's total, which
// all panels share, and those in w alone join the bias. It takes as many operations as plain
// words do, but only one in four needs a multiplier, and so fewer wait for one.
const (
	pairedStep = 4
	// Less does not repay the totals.
	leastPairedColumns = 48
	leastPairedDepth   = 32
)

// Paired returns the family with a paired kernel, if there is one and it suits so many
// columns that read the same runs, whose depth is a multiple of depth. Otherwise it returns f.
func (f *Family[X]) Paired(columns, depth int) *Family[X] {
	// Past the depth, the input holds anything, and adding a weight to that could overflow a word.
	if f.paired == nil || depth%pairedStep != 0 || columns < leastPairedColumns || depth < leastPairedDepth {
		return f
	}
	return f.paired
}

// Pairs reports whether a kernel is paired, and so needs a product's Totals even without an Excess.
func (f *Family[X]) Pairs() bool { return f.kernels[0].pairs }

// pairWeights takes the products of each column's paired weights from its bias. The panel has a Step of 2.
func pairWeights[X Operand](bias []int32, panel []X) {
	row := 2 * len(bias)
	for ; len(panel) > 0; panel = panel[2*row:] {
		for i, w := range panel[:row] {
			bias[i/2] -= int32(w) * int32(panel[row+i])
		}
	}
}
