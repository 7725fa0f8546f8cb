package gemm

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
)

const portableWidth = 4

func portable[X Operand, S Sum](name string) kernel.Table[[]Kernel[X, S]] {
	tile := Tile{Rows: 6, Width: portableWidth, Step: 1, Groups: 1}
	return kernel.Table[[]Kernel[X, S]]{
		kernel.Generic: {{kernel.Declare(kernel.Generic, "gemm/"+name), tile, multiplyGo[X, S], 1}},
	}
}

// multiplyGo is the portable twin of all micro-kernels.
func multiplyGo[X Operand, S Sum](p *Product[X, S]) {
	for b := range p.Batch {
		multiplyPanel(p, p.Out[b*p.OutPitch:], p.In[b*p.InPitch:], p.Weights[b*p.WeightPitch:])
	}
}

// multiplyPanel takes 2 rows at once, whose sums fit in 16 scalar registers beside the operands.
func multiplyPanel[X Operand, S Sum](p *Product[X, S], out []S, in, weights []X) {
	bias := (*[portableWidth]S)(p.Bias)
	for i := 0; i < p.Count; i += 2 {
		sums := [2][portableWidth]S{*bias, *bias}
		for r, run := range p.Runs {
			first, second := in[p.Starts[i]+run:][:p.Depth], in[p.Starts[i+1]+run:]
			accumulate(&sums, first, second, weights[r*p.Depth*portableWidth:])
		}
		for j := range sums {
			if p.Clamp {
				clamp(&sums[j], p.Limits)
			}
			// One wide copy would have to wait for the four narrow stores.
			row, s := out[p.Targets[i+j]:][:portableWidth], &sums[j]
			row[0], row[1], row[2], row[3] = s[0], s[1], s[2], s[3]
		}
	}
}

func clamp[S Sum](sums *[portableWidth]S, limits [2]S) {
	for f, s := range sums {
		if s < limits[0] {
			sums[f] = limits[0]
		} else if s > limits[1] {
			sums[f] = limits[1]
		}
	}
}

func accumulate[X Operand, S Sum](sums *[2][portableWidth]S, first, second, weights []X) {
	a0, a1, a2, a3 := sums[0][0], sums[0][1], sums[0][2], sums[0][3]
	b0, b1, b2, b3 := sums[1][0], sums[1][1], sums[1][2], sums[1][3]
	rows := rawmem.Cast[[portableWidth]X](weights)
	for k := range first {
		w, a := &rows[k], S(first[k])
		a0, a1, a2, a3 = a0+a*S(w[0]), a1+a*S(w[1]), a2+a*S(w[2]), a3+a*S(w[3])
		// This bounds check keeps the compiler from doing all eight products first, and spilling them.
		b := S(second[k])
		b0, b1, b2, b3 = b0+b*S(w[0]), b1+b*S(w[1]), b2+b*S(w[2]), b3+b*S(w[3])
	}
	sums[0][0], sums[0][1], sums[0][2], sums[0][3] = a0, a1, a2, a3
	sums[1][0], sums[1][1], sums[1][2], sums[1][3] = b0, b1, b2, b3
}
