package elemwise

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/ops"
)

type (
	float   interface{ float32 | float64 }
	integer interface {
		int8 | uint8 | int16 | int32 | int64
	}
	number interface{ float | integer }
)

// numberLoop returns the Go loop of a mode that floats and integers compute
// alike. size is that of an output element.
func numberLoop[T number](mode ops.ElemwiseMode, size int) loop {
	switch mode {
	case ops.Where:
		return whereLoop[T](size)
	case ops.Equal:
		return comparing(func(a, b T) bool { return a == b })
	case ops.Less:
		return comparing(func(a, b T) bool { return a < b })
	case ops.LessOrEqual:
		return comparing(func(a, b T) bool { return a <= b })
	}
	return byRows([]func(y []T, a, b, c, d row[T]){
		ops.Add: add[T], ops.Sub: sub[T], ops.Mul: mul[T], ops.Min: least[T], ops.Max: greatest[T],
		ops.PReLU: prelu[T], ops.FMA3: fma3[T], ops.FMA4: fma4[T], ops.Clip: clip[T],
		ops.Neg: neg[T], ops.Abs: abs[T], ops.ReLU: relu[T], ops.ReLU6: relu6[T],
		ops.SquaredDifference: squaredDifference[T], ops.Sign: sign[T],
	}[mode])
}

// whereLoop moves the chosen values as bits, so only their size matters.
func whereLoop[Condition number](size int) loop {
	switch size {
	case 1:
		return byRows(where[Condition, uint8])
	case 2:
		return byRows(where[Condition, int16])
	case 4:
		return byRows(where[Condition, int32])
	}
	return byRows(where[Condition, int64])
}

func where[Condition number, T integer](y []T, a row[Condition], b, c, _ row[T]) {
	for i := range y {
		var chosen T // a mask, since a branch on data is mispredicted
		if a.at(i) != 0 {
			chosen = 1
		}
		y[i] = b.at(i)&-chosen | c.at(i)&^-chosen
	}
}

func add[T number](y []T, a, b, _, _ row[T]) {
	for i := range y {
		y[i] = a.at(i) + b.at(i)
	}
}

func sub[T number](y []T, a, b, _, _ row[T]) {
	for i := range y {
		y[i] = a.at(i) - b.at(i)
	}
}

func mul[T number](y []T, a, b, _, _ row[T]) {
	for i := range y {
		y[i] = a.at(i) * b.at(i)
	}
}

func least[T number](y []T, a, b, _, _ row[T]) {
	for i := range y {
		y[i] = min(a.at(i), b.at(i))
	}
}

func greatest[T number](y []T, a, b, _, _ row[T]) {
	for i := range y {
		y[i] = max(a.at(i), b.at(i))
	}
}

func prelu[T number](y []T, a, b, _, _ row[T]) {
	for i := range y {
		x := a.at(i)
		if x <= 0 {
			x *= b.at(i)
		}
		y[i] = x
	}
}

func fma3[T number](y []T, a, b, c, _ row[T]) {
	for i := range y {
		y[i] = a.at(i)*b.at(i) + c.at(i)
	}
}

func fma4[T number](y []T, a, b, c, d row[T]) {
	for i := range y {
		y[i] = a.at(i)*b.at(i) + c.at(i)*d.at(i)
	}
}

func clip[T number](y []T, a, b, c, _ row[T]) {
	for i := range y {
		y[i] = min(max(a.at(i), b.at(i)), c.at(i))
	}
}

func neg[T number](y []T, a, _, _, _ row[T]) {
	for i := range y {
		y[i] = -a.at(i)
	}
}

// abs is not max(a, −a), which is wrong for an unsigned type.
func abs[T number](y []T, a, _, _, _ row[T]) {
	for i := range y {
		y[i] = max(a.at(i), 0) - min(a.at(i), 0)
	}
}

func relu[T number](y []T, a, _, _, _ row[T]) {
	for i := range y {
		y[i] = max(a.at(i), 0)
	}
}

func relu6[T number](y []T, a, _, _, _ row[T]) {
	for i := range y {
		y[i] = min(max(a.at(i), 0), 6)
	}
}

func div[T float](y []T, a, b, _, _ row[T]) {
	for i := range y {
		y[i] = a.at(i) / b.at(i)
	}
}

func squaredDifference[T number](y []T, a, b, _, _ row[T]) {
	for i := range y {
		difference := a.at(i) - b.at(i)
		y[i] = difference * difference
	}
}

// sign keeps a NaN.
func sign[T number](y []T, a, _, _, _ row[T]) {
	for i := range y {
		x := a.at(i)
		if x > 0 || x < 0 {
			x = 1
			if a.at(i) < 0 {
				x = -x
			}
		}
		y[i] = x
	}
}

// floored gives a remainder the sign of its divisor.
func floored[T number](remainder, divisor T) T {
	if remainder > 0 && divisor < 0 || remainder < 0 && divisor > 0 {
		return remainder + divisor
	}
	return remainder
}

// comparing returns the loop of a test, whose output is bools.
func comparing[T number](holds func(a, b T) bool) loop {
	return loop{run: func(t *tile) {
		for r := range t.rows {
			y, a, b := rawmem.Cast[bool](t.dst)[r*t.n:][:t.n], rowOf[T](&t.src[0], r), rowOf[T](&t.src[1], r)
			for i := range y {
				y[i] = holds(a.at(i), b.at(i))
			}
		}
	}}
}
