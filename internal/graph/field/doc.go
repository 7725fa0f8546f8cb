// Package field computes receptive fields: which input cells an output of a deep layer depends on, by closed
// formulas and by tracing. Both work on a graph. A model is one, and a stack is built into one.
package field
