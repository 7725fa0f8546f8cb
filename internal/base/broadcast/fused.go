package broadcast

// OrderFMA takes the collapsed layouts of x·y + z, or of x·y + z·w, and returns
// the operands' indexes in the order that a fused loop wants. Only x and y ever
// change places. It also reports whether the layouts then suit that loop, which
// walks no more than two of them:
//
//   - x·y + z needs z to be a scalar or laid out like x. A factor laid out like
//     z comes first; with a scalar z, a scalar x comes second.
//   - x·y + z·w needs x laid out like z, and y like w. The factors swap if x and
//     z differ.
func OrderFMA(collapsed ...Layout) (order []int, fused bool) {
	order = []int{0, 1, 2, 3}[:len(collapsed)]
	like := func(i, j int) bool { return collapsed[order[i]].Equal(collapsed[order[j]]) }
	swapIf := func(condition bool) {
		if condition {
			order[0], order[1] = 1, 0
		}
	}
	switch {
	case len(collapsed) == 4:
		swapIf(!like(0, 2))
		return order, like(0, 2) && like(1, 3)
	case collapsed[2].isScalar():
		swapIf(collapsed[0].isScalar())
		return order, true
	}
	swapIf(!like(0, 2) && like(1, 2))
	return order, like(0, 2)
}
