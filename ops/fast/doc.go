// Package fast runs the operators of package ops on SIMD kernels and threads,
// without cgo.
//
// [Run] computes an operator once. A [Plan] packs the operator's weights, and
// can then run many times without allocating. To run a whole model, use
// package network.
//
// Integer results equal those of package ref. Float results lie within ref's
// rounding bound, or the wider one of [Plan.Winograd]; their last bits may
// differ between machines and versions, but never with the number of threads.
//
// # Aliasing and concurrency
//
// A plan copies what it needs of the operator, and keeps no tensor after a run.
// The output may share no memory with an input, except that an elementwise
// operator may write over an input of the output's type and shape; any other
// overlap is an error. A plan may be used from several goroutines, whose runs
// take turns. It needs no closing.
//
// # Errors
//
// A bad operator or tensor, an integer division by zero and an 8-bit sum that
// overflows int32 are each an [*ops.ParamError]. Bad [Options] give a plain error.
package fast
