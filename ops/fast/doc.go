// Package fast runs the operators of package ops on SIMD kernels and threads,
// without cgo.
//
// A [Plan] packs an operator's weights once, and can then run many times
// without allocating. Integer results equal those of package ref, and float
// results lie within ref's rounding bound. No result depends on the number of
// threads.
package fast
