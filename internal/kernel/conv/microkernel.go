package conv

import "github.com/opexplorer/opexplorer/internal/kernel"

// operand is the type of staged inputs and packed weights. 8-bit codes become
// int16 once their zero points are subtracted.
type operand interface{ float32 | float64 | int16 }

// sum is the type in which products are added up.
type sum interface {
	float32 | float64 | int32 | int64
}

const (
	// tileHeight is a multiple of the positions that each micro-kernel takes at once.
	tileHeight = 6
	// maxWidth is the widest panel of any micro-kernel.
	maxWidth = 16
)

// product is the work of one call of a micro-kernel. For each position i below
// count and each lane f of the panel,
//
//	out[targets[i]+f] = bias[f] + Σ(r,k) in[starts[i]+runs[r]+k] · weights[r][k][f]
//
// with k below depth. With one run, that is a plain matrix product.
//
// Starts, targets and runs ascend. A kernel may go up to tileHeight positions
// past count, so starts and targets go on that far, repeating their last entry.
type product[X operand, S sum] struct {
	in      []X
	starts  []int
	out     []S
	targets []int
	count   int

	runs    []int
	depth   int
	weights []X
	bias    []S

	clamp  bool // to limits, keeping a NaN; floats only
	limits [2]S
}

// microKernel multiplies panels of one shape.
type microKernel[X operand, S sum] struct {
	name kernel.Name
	shape
	run func(*product[X, S])
}

// shape is the layout of a panel.
type shape struct {
	width int // lanes in a panel; all are stored
	// groups is the number of neighbouring groups that share the lanes equally.
	// The lanes of the g-th read their input g·depth further on.
	groups int
	// square demands that a group has just as many channels and filters as lanes.
	square bool
	// crossed, for square groups of n, saves the kernel most of its shuffles: lane
	// l of a run's row j joins channel l^(j/2) to filter l^(j%2·n/2).
	crossed bool
	// step, a power of two, is how many consecutive k a lane keeps together, as
	// weights[r][k/step][f][k%step]. The depth is rounded up to a multiple.
	step int
	// folded says that the kernel spreads each filter over step lanes, and adds
	// them up at the end. It gets the true depth, and reads no input beyond.
	folded bool
}

// place returns where a panel keeps a lane's weight for k.
func (s *shape) place(k, lane int) int {
	if s.crossed {
		n := s.width / s.groups
		channel, half := k%n, n/2
		distance := channel ^ lane%n
		return (k-channel+distance%half*2+distance/half)*s.width + (lane ^ distance/half*half)
	}
	within := k & (s.step - 1)
	return (k-within)*s.width + lane*s.step + within
}

// The micro-kernels by type and instruction set, in order of preference. Some
// kernel of a list takes one group and is not folded. An architecture's init
// replaces its entries.
var (
	float32Kernels = everywhere(portable[float32, float32]("f32"))
	int16Kernels   = everywhere(portable[int16, int32]("8bit"))
	float64Kernels = portable[float64, float64]("f64")
	checkedKernels = portable[int16, int64]("8bit-checked")
)

func everywhere[T any](entry T) [kernel.NEON + 1]T {
	return [...]T{entry, entry, entry}
}

const portableWidth = 4

func portable[X operand, S sum](name string) []microKernel[X, S] {
	return []microKernel[X, S]{{
		name:  kernel.Declare(kernel.Generic, "conv/gemm-"+name),
		shape: shape{width: portableWidth, groups: 1, step: 1}, run: multiplyGo[X, S],
	}}
}

// multiplyGo is the portable twin of all micro-kernels. Its tile of 2 positions
// by 4 filters fits in 16 scalar registers.
func multiplyGo[X operand, S sum](p *product[X, S]) {
	bias := (*[portableWidth]S)(p.bias)
	for i := 0; i < p.count; i += 2 {
		sums := [2][portableWidth]S{*bias, *bias}
		for r, run := range p.runs {
			accumulate(&sums, p.in[p.starts[i]+run:][:p.depth], p.in[p.starts[i+1]+run:], p.weights[r*p.depth*portableWidth:])
		}
		for j := range sums {
			out := p.out[p.targets[i+j]:][:portableWidth]
			for f, s := range &sums[j] {
				if p.clamp && s < p.limits[0] {
					s = p.limits[0]
				} else if p.clamp && s > p.limits[1] {
					s = p.limits[1]
				}
				out[f] = s
			}
		}
	}
}

func accumulate[X operand, S sum](sums *[2][portableWidth]S, first, second, weights []X) {
	a0, a1, a2, a3 := sums[0][0], sums[0][1], sums[0][2], sums[0][3]
	b0, b1, b2, b3 := sums[1][0], sums[1][1], sums[1][2], sums[1][3]
	second = second[:len(first)]
	for k := range first {
		w := weights[k*portableWidth : (k+1)*portableWidth : (k+1)*portableWidth]
		a, b := S(first[k]), S(second[k])
		a0, b0 = a0+a*S(w[0]), b0+b*S(w[0])
		a1, b1 = a1+a*S(w[1]), b1+b*S(w[1])
		a2, b2 = a2+a*S(w[2]), b2+b*S(w[2])
		a3, b3 = a3+a*S(w[3]), b3+b*S(w[3])
	}
	sums[0], sums[1] = [portableWidth]S{a0, a1, a2, a3}, [portableWidth]S{b0, b1, b2, b3}
}
