package elemwise

import (
	"math"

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
	if mode == ops.Where {
		return whereLoop[T](size)
	}
	return byRows([]func(y []T, a, b, c, d row[T]){
		ops.Add: add[T], ops.Sub: sub[T], ops.Mul: mul[T], ops.Min: least[T], ops.Max: greatest[T],
		ops.PReLU: prelu[T], ops.FMA3: fma3[T], ops.FMA4: fma4[T], ops.Clip: clip[T],
		ops.Neg: neg[T], ops.Abs: abs[T], ops.ReLU: relu[T], ops.ReLU6: relu6[T],
	}[mode])
}

func floatLoop[T float](mode ops.ElemwiseMode, size int) loop {
	switch mode {
	case ops.Div:
		return byRows(div[T])
	case ops.Pow:
		return byRows(pow[T])
	case ops.Sigmoid:
		return byRows(sigmoid[T])
	case ops.Tanh:
		return byRows(tanh[T])
	case ops.Exp:
		return byRows(exp[T])
	case ops.HSwish:
		return byRows(hswish[T])
	}
	return numberLoop[T](mode, size)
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

func pow[T float](y []T, a, b, _, _ row[T]) {
	for i := range y {
		y[i] = T(math.Pow(float64(a.at(i)), float64(b.at(i))))
	}
}

func sigmoid[T float](y []T, a, _, _, _ row[T]) {
	for i := range y {
		y[i] = T(1 / (1 + math.Exp(-float64(a.at(i)))))
	}
}

func tanh[T float](y []T, a, _, _, _ row[T]) {
	for i := range y {
		y[i] = T(math.Tanh(float64(a.at(i))))
	}
}

func exp[T float](y []T, a, _, _, _ row[T]) {
	for i := range y {
		y[i] = T(math.Exp(float64(a.at(i))))
	}
}

func hswish[T float](y []T, a, _, _, _ row[T]) {
	for i := range y {
		x := a.at(i)
		y[i] = x * (min(max(x+3, 0), 6) / 6)
	}
}
