package gemm_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/gemm"
	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
)

func TestEveryKernelAgreesWithAPlainLoop(t *testing.T) {
	checkTable(t, gemm.Float32, true)
	checkTable(t, gemm.Float64, true)
	checkTable(t, gemm.Int16, false)
	checkTable(t, gemm.Int16Wide, false)
}

// checkTable sweeps the rows and the depth around each kernel's tile.
func checkTable[X gemm.Operand, S gemm.Sum](t *testing.T, table kernel.Table[[]gemm.Kernel[X, S]], clamps bool) {
	r := rand.New(rand.NewPCG(1, 2))
	lo, hi := -20, 30
	for _, isa := range kerneltest.ISAs() {
		for _, k := range table[isa] {
			for count := 1; count <= 2*k.Rows+3; count++ {
				for depth := 1; depth <= 17+4*k.Step; depth++ {
					if testing.Short() && (depth+5*count)%(11+2*k.Step) != 0 {
						continue
					}
					p := gemm.Product[X, S]{Count: count, Depth: depth, Batch: 1 + r.IntN(3), Prefetch: r.IntN(2) == 0}
					p.Clamp, p.Limits = clamps && r.IntN(2) == 0, [2]S{S(lo), S(hi)}
					p.Unused = r.IntN(2) * r.IntN(k.Spare+1)
					if k.Crossed != 0 {
						p.Depth = k.Width / k.Groups
					}
					check(t, r, k, p)
				}
			}
		}
	}
}

// small returns integers, whose sums are exact in any order, that end at a guard page.
func small[T gemm.Operand | gemm.Sum](t *testing.T, r *rand.Rand, n int) (values []T, release func()) {
	size := n * rawmem.SizeOf[T]()
	memory, release := kerneltest.Guard(t, &ops.Tensor[uint8]{Shape: ops.Shape{size}, Data: make([]uint8, size)}, false)
	values = rawmem.Cast[T](rawmem.Bytes(memory))
	for i := range values {
		values[i] = T(r.IntN(15) - 7)
	}
	return values, release
}

// check fills in a product, with gaps between its runs, its rows and its outputs.
func check[X gemm.Operand, S gemm.Sum](t *testing.T, r *rand.Rand, k gemm.Kernel[X, S], p gemm.Product[X, S]) {
	read := k.Groups * intmath.RoundUp(p.Depth, k.Step)
	if k.Folded {
		read = p.Depth
	}
	for run := range 1 + r.IntN(3) {
		p.Runs = append(p.Runs, run*(read+1))
	}
	p.Starts, p.Targets = make([]int, p.Count+k.Rows), make([]int, p.Count+k.Rows)
	for i := range p.Count {
		p.Starts[i], p.Targets[i] = 3*i, i*(k.Width+1)
	}
	gemm.Extend(p.Starts, p.Count, k.Rows)
	gemm.Extend(p.Targets, p.Count, k.Rows)

	p.InPitch, p.OutPitch = 5, p.Count*(k.Width+1)

	var release [4]func()
	p.In, release[0] = small[X](t, r, (p.Batch-1)*p.InPitch+slices.Max(p.Starts)+slices.Max(p.Runs)+read)
	p.Out, release[1] = small[S](t, r, p.Batch*p.OutPitch-1-p.Unused)
	p.Bias, release[2] = small[S](t, r, k.Width)
	panel := len(p.Runs) * k.RunSize(p.Depth)
	p.WeightPitch = panel + r.IntN(3)
	p.Weights, release[3] = small[X](t, r, (p.Batch-1)*p.WeightPitch+panel)
	for _, f := range release {
		defer f()
	}
	clear(p.Weights)

	want := slices.Clone(p.Out)
	for n := range p.Batch * k.Width {
		b, f := n/k.Width, n%k.Width
		sums := slices.Repeat([]S{p.Bias[f]}, p.Count)
		group := f / (k.Width / k.Groups)
		for run, start := range p.Runs {
			for d := range p.Depth {
				weight := X(r.IntN(15) - 7)
				p.Weights[b*p.WeightPitch+run*k.RunSize(p.Depth)+k.Place(d, f)] = weight
				for i := range sums {
					sums[i] += S(p.In[b*p.InPitch+p.Starts[i]+start+group*p.Depth+d]) * S(weight)
				}
			}
		}
		if f >= k.Width-p.Unused {
			continue
		}
		for i, sum := range sums {
			if p.Clamp {
				sum = min(max(sum, p.Limits[0]), p.Limits[1])
			}
			want[b*p.OutPitch+p.Targets[i]+f] = sum
		}
	}
	k.Multiply(&p)
	if !slices.Equal(p.Out, want) {
		t.Fatalf("%v on %d times %d rows and %d runs of %d:\n got %v\nwant %v",
			k.Name, p.Batch, p.Count, len(p.Runs), p.Depth, p.Out, want)
	}
}
