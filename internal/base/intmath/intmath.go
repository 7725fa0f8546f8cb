// Package intmath holds the integer arithmetic that the standard library lacks.
// The reference keeps its own, so as to share no mistake with the kernels.
package intmath

// CeilDiv returns ⌈a/b⌉ for a ≥ 0 and b > 0.
func CeilDiv(a, b int) int { return (a + b - 1) / b }

// RoundUp returns the least multiple of b > 0 that is no less than a ≥ 0.
func RoundUp(a, b int) int { return CeilDiv(a, b) * b }

// Mod returns i mod n for n > 0. Unlike i%n, it lies from 0 to n−1.
func Mod(i, n int) int { return (i%n + n) % n }

// GCD returns the greatest common divisor of a ≥ 0 and b ≥ 0.
func GCD(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
