// Package ops describes tensors and neural-network operators as plain data.
// It computes nothing: package ref defines each operator's result, and
// package fast computes it quickly.
//
// An operator is a struct that holds its parameters and its weights. Zero
// values work: a [Conv2D] with only a Kernel has stride 1, no padding and one
// group. A setting that cannot work is reported as a [*ParamError], never by
// a panic.
package ops
