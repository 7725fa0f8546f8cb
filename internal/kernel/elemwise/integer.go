package elemwise

import "github.com/opexplorer/opexplorer/ops"

func integerLoop[T integer](op *ops.Elemwise, size int) (l loop) {
	switch op.Mode {
	case ops.Div, ops.Mod, ops.Rem:
		l = byRows(map[ops.ElemwiseMode]func(y []T, a, b, c, d row[T]){
			ops.Div: quotient[T], ops.Mod: modulo[T], ops.Rem: remainder[T],
		}[op.Mode])
		l.check = firstWhere(func(_, b T) bool { return b == 0 })
	case ops.Pow:
		l = byRows(power[T])
		l.check = firstWhere(func(a, b T) bool { return a == 0 && b < 0 })
	default:
		l = numberLoop[T](op.Mode, size)
	}
	return l
}

// firstWhere returns a search of a tile for the first output whose operands are undefined.
func firstWhere[T integer](undefined func(a, b T) bool) func(*tile) int {
	return func(t *tile) int {
		for r := range t.rows {
			a, b := rowOf[T](&t.src[0], r), rowOf[T](&t.src[1], r)
			for i := range t.n {
				if undefined(a.at(i), b.at(i)) {
					return r*t.n + i
				}
			}
		}
		return -1
	}
}

func quotient[T integer](y []T, a, b, _, _ row[T]) {
	for i := range y {
		y[i] = a.at(i) / b.at(i)
	}
}

func remainder[T integer](y []T, a, b, _, _ row[T]) {
	for i := range y {
		y[i] = a.at(i) % b.at(i)
	}
}

func modulo[T integer](y []T, a, b, _, _ row[T]) {
	for i := range y {
		y[i] = floored(a.at(i)%b.at(i), b.at(i))
	}
}

// power squares and multiplies. A negative exponent raises 1/a, truncated.
func power[T integer](y []T, a, b, _, _ row[T]) {
	for i := range y {
		base, exponent := a.at(i), uint64(b.at(i))
		if b.at(i) < 0 {
			base, exponent = 1/base, 2+exponent&1
		}
		product := T(1)
		for ; exponent != 0; exponent >>= 1 {
			if exponent&1 != 0 {
				product *= base
			}
			base *= base
		}
		y[i] = product
	}
}
