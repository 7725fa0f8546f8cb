// Command winograd writes the x86 routines of package winograd, whose
// portable twins define the arguments and the layouts.
package main

import "github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"

//go:generate go run .

var w *x86.Asm

// rowBytes returns the size of a row of a panel.
func rowBytes() int { return 2 * w.Bytes }

func main() {
	for w = range x86.Files("winograd", x86.AVX2) {
		for _, s := range []scheme{{2, spread2, collect2}, {4, spread4, collect4}} {
			s.input()
			s.output()
		}
	}
}
