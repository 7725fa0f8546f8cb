// Package ops describes tensors and neural-network operators as plain data.
// It computes nothing: package ref defines each operator's result, and
// package fast computes it quickly.
//
// An operator is a struct that holds its parameters and its weights, and is
// used through a pointer. Zero values work: a [Conv2D] with only a Kernel has
// stride 1, no padding and one group. Write struct literals with field names,
// since later versions may add fields.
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
