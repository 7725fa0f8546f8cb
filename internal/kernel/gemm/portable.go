package gemm

import "github.com/opexplorer/opexplorer/internal/kernel"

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
		multiplyPanel(p, p.Out[b*p.OutPitch:], p.In[b*p.InPitch:], p.Weights[b*len(p.Runs)*p.Depth*portableWidth:])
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
			*(*[portableWidth]S)(out[p.Targets[i+j]:]) = sums[j]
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
