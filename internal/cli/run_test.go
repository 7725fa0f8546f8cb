package cli

import "testing"

// The plans of these layers choose Winograd's algorithm, which another's output is not expected to use.
func TestTheOutputOfRunPassesDiagnose(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, layer := range []string{
		"conv2d --input 1x32x12x12 --kernel 32x32x5x5 --padding same ",
		"conv2d --input 1x32x16x16 --kernel 32x32x4x4 --padding 1 --stride 2 ",
		"conv_transpose2d --input 1x32x8x8 --kernel 32x32x4x4 --padding 1 --stride 2 ",
	} {
		expect(t, "run "+layer+"-o y.npy", "", 0, "wrote")
		expect(t, "diagnose "+layer+"--got y.npy", "", 0, "cells agree")

		expect(t, "run "+layer+"--algorithm auto -o y.npy", "", 0, "wrote")
		expect(t, "diagnose "+layer+"--got y.npy", "", 1, "--precision winograd")
		expect(t, "diagnose "+layer+"--got y.npy --precision winograd", "", 0, "cells agree")
	}
}
