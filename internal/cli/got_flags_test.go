package cli

import "testing"

func TestExplorerRefusesBadGotFlags(t *testing.T) {
	expect(t, "--got [1,2]", "", 2, "--got needs an operator or a case file")
	expect(t, "conv2d --got missing.npy", "", 2, "--got: ")
	expect(t, "- --got [1,2] --precision float61", negation, 2, `did you mean "float16"?`)
	expect(t, "run - --got [1,2]", negation, 2, "unknown flag")
}
