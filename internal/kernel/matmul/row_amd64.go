//go:build !purego

package matmul

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() { rowKernels[kernel.AVX2] = rowKernel{kernel.Declare(kernel.AVX2, "matmul/row"), rowAVX2} }
