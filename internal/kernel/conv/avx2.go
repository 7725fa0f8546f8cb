//go:build amd64 && !purego

package conv

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() {
	float32Kernels[kernel.AVX2] = []microKernel[float32, float32]{
		avx2("f32-2x8", shape{width: 16, groups: 2, step: 1}, gemm2x8AVX2),
		avx2("f32-4x4", shape{width: 16, groups: 4, step: 1, square: true}, gemm4x4AVX2),
		avx2("f32-8x2", shape{width: 16, groups: 8, step: 1, square: true}, gemm8x2AVX2),
		avx2("f32-16", shape{width: 16, groups: 1, step: 1}, gemm16AVX2),
		avx2("f32-8", shape{width: 8, groups: 1, step: 1}, gemm8AVX2),
	}
	int16Kernels[kernel.AVX2] = []microKernel[int16, int32]{
		avx2("8bit-16", shape{width: 16, groups: 1, step: 2}, gemm16Int16AVX2),
		avx2("8bit-8", shape{width: 8, groups: 1, step: 2}, gemm8Int16AVX2),
	}
	transposers[kernel.AVX2] = transposer[float32]{name: kernel.Declare(kernel.AVX2, "conv/transpose"), side: 8, run: transposeAVX2}
}

// avx2 wraps a routine in the proof of its bounds. Starts, targets and runs all
// ascend, so their last entries reach furthest.
func avx2[X operand, S sum](name string, s shape,
	routine func(out *S, targets *int, in *X, starts *int, count int, runs *int, runCount, depth int, weights *X, bias, limits *S),
) microKernel[X, S] {
	run := func(p *product[X, S]) {
		last, runs := p.count+tileHeight-1, len(p.runs)
		_ = p.in[p.starts[last]+p.runs[runs-1]+s.groups*p.depth-1]
		_ = p.out[p.targets[last]+s.width-1]
		_, _ = p.weights[runs*p.depth*s.width-1], p.bias[s.width-1]
		var limits *S
		if p.clamp {
			limits = &p.limits[0]
		}
		routine(&p.out[0], &p.targets[0], &p.in[0], &p.starts[0], p.count, &p.runs[0], runs, p.depth, &p.weights[0], &p.bias[0], limits)
	}
	return microKernel[X, S]{kernel.Declare(kernel.AVX2, "conv/gemm-"+name), s, run}
}

func transposeAVX2(dst []float32, dstPitch int, src []float32, srcPitch, rows, cols int) {
	_, _ = dst[(cols-1)*dstPitch+rows-1], src[(rows-1)*srcPitch+cols-1]
	transposeSquaresAVX2(&dst[0], dstPitch, &src[0], srcPitch, rows, cols)
}
