// Package ops describes tensors and neural-network operators as plain data.
// It computes nothing: package ref defines each operator's result, package
// fast computes it quickly, and package network runs whole models.
//
// An operator is a struct that holds its parameters and its weights, and is
// used through a pointer. Zero values work: a [Conv2D] with only a Kernel has
// stride 1, no padding and one group. Write struct literals with field names,
// since later versions may add fields.
//
// # Operators
//
//   - Convolutions: [Conv2D], [DepthwiseConv2D], [ConvTranspose2D], and with a
//     mask, [MaskConv] and [MaskPropagate].
//   - Pools: [MaxPool2D] and [AvgPool2D].
//   - The same over one to three spatial axes, with lists in place of pairs:
//     [Conv], [ConvTranspose], [MaxPool] and [AvgPool].
//   - Arithmetic: [MatMul], [Elemwise], [Reduce], [Softmax], [Normalize] and [Resize].
//   - Changes of type: [Quantize], [Dequantize] and [Cast].
//   - Moves, which only copy elements: [Pad], [Reshape], [Transpose], [Slice],
//     [Concat], [Gather] and [Tile].
//   - [Gradient], the backward pass of another operator.
//
// # Terms
//
// A cell is one element of a tensor, and a tap is one position within a window.
// Codes are integers that stand for real numbers, by their [Quantization]. A case
// file is the JSON form of a [Case], which the opexplorer command reads and
// writes; errors name settings as it does, such as output_scale for OutputScale.
//
// # Errors
//
// A setting or a tensor that an operator cannot take is reported as a
// [*ParamError], never by a panic. Only the methods that address one element,
// such as [Tensor.Float] and [Shape.Offset], panic on an index out of range, as
// a slice does. The wording of errors may change.
//
// # Aliasing and concurrency
//
// A [Tensor] holds its slices without copying them, so it can wrap memory that
// you already have. No function of this module changes an operator or an input,
// unless you pass that input as the output too. Any number of goroutines may
// therefore use them at once, as long as none writes to them.
package ops
