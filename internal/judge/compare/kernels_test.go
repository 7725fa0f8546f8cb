package compare_test

import (
	"cmp"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
)

// kernel is an honest way to compute a layer.
type kernel struct {
	name, precision string
	compute         func(*layer) *ops.Tensor[float32]
}

var (
	serial   = direct{lanes: 1}
	tf32     = direct{lanes: 8, in: rounder(11, -126, math.RoundToEven)}
	float16  = direct{lanes: 8, in: rounder(11, -24, math.RoundToEven), out: rounder(11, -24, math.RoundToEven)}
	bfloat16 = direct{lanes: 16, in: rounder(8, -126, math.RoundToEven), out: rounder(8, -126, math.RoundToEven)}

	directKernels = []kernel{
		{"serial", "full", serial.compute},
		{"serial from the bias", "full", direct{lanes: 1, biasFirst: true}.compute},
		{"fused, channels innermost", "full", direct{lanes: 1, fused: true, channelsLast: true}.compute},
		{"8 lanes", "full", direct{lanes: 8, fused: true}.compute},
		{"largest term first", "full", direct{lanes: 1, sorted: true}.compute},
		{"tf32", "tf32", tf32.compute},
		{"tf32, cut off", "tf32", direct{lanes: 8, in: rounder(11, -126, math.Trunc)}.compute},
		{"float16", "float16", float16.compute},
		{"bfloat16", "bfloat16", bfloat16.compute},
		{"bfloat16 factors", "bfloat16", direct{lanes: 1, in: bfloat16.in}.compute},
		{"bfloat16, the bias added later", "bfloat16",
			direct{lanes: 1, in: bfloat16.in, out: bfloat16.out, biasLater: true}.compute},
	}
	winogradKernels = []kernel{
		{"F(2,3)", "full", newWinograd(0, 1, -1).compute},
		{"F(4,3)", "full", newWinograd(0, 1, -1, 2, -2).compute},
		{"F(6,3)", "full", newWinograd(0, 1, -1, 2, -2, 0.5, -0.5).compute},
	}
)

func (k kernel) tolerance() compare.Tolerance {
	tolerance, _ := compare.ParseTolerance(k.precision)
	return tolerance
}

// rounder keeps some significant bits, in steps no smaller than 2^least.
func rounder(bits, least int, toWhole func(float64) float64) func(float32) float32 {
	return func(v float32) float32 {
		_, exponent := math.Frexp(float64(v))
		step := math.Ldexp(1, max(exponent-bits, least))
		return float32(toWhole(float64(v)/step) * step)
	}
}

// direct adds a cell's products in float32.
type direct struct {
	lanes                       int
	fused, channelsLast, sorted bool
	biasFirst, biasLater        bool
	in, out                     func(float32) float32 // may be nil
}

func (d direct) compute(original *layer) *ops.Tensor[float32] {
	l := *original
	l.x, l.w, l.bias = rounded(l.x, d.in), rounded(l.w, d.in), rounded(l.bias, d.out)
	factors, area := make([][2]float32, l.terms()), l.window*l.window
	return rounded(l.output(func(f, row, col int) float32 {
		for i := range factors {
			c, tap := i/area, i%area
			if d.channelsLast {
				c, tap = i%l.depth, i/l.depth
			}
			factors[i] = [2]float32{l.at(c, row+tap/l.window, col+tap%l.window), l.w.Data[(f*l.depth+c)*area+tap]}
		}
		return d.sum(factors, l.bias.Data[f])
	}), d.out)
}

func (d direct) sum(factors [][2]float32, bias float32) (total float32) {
	if d.sorted {
		slices.SortFunc(factors, func(a, b [2]float32) int { return cmp.Compare(b[0]*b[1], a[0]*a[1]) })
	}
	lanes := make([]float32, d.lanes)
	if d.biasFirst {
		lanes[0], bias = bias, 0
	}
	for i, pair := range factors {
		lane := &lanes[i%d.lanes]
		if d.fused {
			*lane = float32(float64(*lane) + float64(pair[0])*float64(pair[1]))
		} else {
			*lane += float32(pair[0] * pair[1])
		}
	}
	for _, lane := range lanes {
		total += lane
	}
	if d.biasLater {
		total = d.out(total)
	}
	return total + bias
}

func rounded(t *ops.Tensor[float32], round func(float32) float32) *ops.Tensor[float32] {
	if round == nil {
		return t
	}
	result := &ops.Tensor[float32]{Shape: t.Shape}
	for _, v := range t.Data {
		result.Data = append(result.Data, round(v))
	}
	return result
}

type matrix [][]float32

// sandwich returns m·x·mᵀ in float32.
func (m matrix) sandwich(x func(row, col int) float32) matrix {
	times := func(columns int, x func(row, col int) float32) matrix { // (m·x)ᵀ
		result := make(matrix, columns)
		for col := range result {
			result[col] = make([]float32, len(m))
			for row, weights := range m {
				for k, weight := range weights {
					result[col][row] += float32(weight * x(k, col))
				}
			}
		}
		return result
	}
	half := times(len(m[0]), x)
	return times(len(m), func(row, col int) float32 { return half[row][col] })
}

// winograd holds the transforms of y = A·[(G·w·Gᵀ) ⊙ (B·x·Bᵀ)]·Aᵀ for 3×3 windows.
type winograd struct{ a, g, b matrix }

// newWinograd interpolates at some points and at infinity, as Toom and Cook do.
func newWinograd(points ...float64) winograd {
	n := len(points) + 1
	w := winograd{a: make(matrix, n-2)}
	for i := range n {
		// Row i of B is the polynomial whose roots are the other points.
		polynomial, scale := make([]float32, n), 1.0
		polynomial[0] = 1
		for j, root := range points {
			if j == i {
				continue
			}
			polynomial = append([]float32{0}, polynomial[:n-1]...)
			for k := range n - 1 {
				polynomial[k] -= float32(root) * polynomial[k+1]
			}
			if i < len(points) {
				scale *= points[i] - root
			}
		}
		power := func(k, highest int) float64 {
			if i < len(points) {
				return math.Pow(points[i], float64(k))
			}
			return float64(k / highest)
		}
		w.b = append(w.b, polynomial)
		w.g = append(w.g, []float32{float32(power(0, 2) / scale), float32(power(1, 2) / scale), float32(power(2, 2) / scale)})
		for k := range w.a {
			w.a[k] = append(w.a[k], float32(power(k, n-3)))
		}
	}
	return w
}

func (w winograd) compute(l *layer) *ops.Tensor[float32] {
	side, n := len(w.a), len(w.b)
	tiles := map[[3]int]matrix{}
	return l.output(func(f, row, col int) float32 {
		top, left := row-row%side, col-col%side
		key := [3]int{f, top, left}
		if tiles[key] == nil {
			sums := make([]float32, n*n)
			for c := range l.depth {
				u := w.g.sandwich(func(p, q int) float32 { return l.w.Data[(f*l.depth+c)*9+p*3+q] })
				v := w.b.sandwich(func(p, q int) float32 { return l.at(c, top+p, left+q) })
				for i := range sums {
					sums[i] += float32(u[i/n][i%n] * v[i/n][i%n])
				}
			}
			tiles[key] = w.a.sandwich(func(p, q int) float32 { return sums[p*n+q] })
		}
		return tiles[key][row%side][col%side] + l.bias.Data[f]
	})
}
