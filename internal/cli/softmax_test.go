package cli

import "testing"

func TestSoftmax(t *testing.T) {
	expect(t, "check testdata/softmax.jsonl", "", 0, "8 passed, 0 failed")
	expect(t, "run softmax --input [[0,0],[1,1]] --json", "", 0, `"data":[0.5,0.5,0.5,0.5]`)
	expect(t, "run softmax --input 3x4 --axis 2", "", 2, "axis 2 must be from -2 to 1")
	expect(t, "explain softmax --input [[0,7],[0,9]] --axis 0 --at 0,0", "", 0, "1 / 2")
	expect(t, "diagnose softmax --input [[0,0],[1,1]] --axis 0 --got [[0.5,0.5],[0.5,0.5]]", "", 1, "4 of 4 cells differ")
	expect(t, "verify --op softmax --cases 30 --seed 1", "", 0, "30  softmax equals ref")
	expect(t, "explain softmax --input [-1,-2] --at 1", "", 0, "exp(-2 + 1)")
}

// Summing the line again for each cell would take 2³⁶ exponentials, and pass the limit on work.
func TestSoftmaxOverAVocabularyTakesLinearWork(t *testing.T) {
	t.Chdir(t.TempDir())
	const softmax = "softmax --input 2x262144 --max-work 100000000 "
	expect(t, "run "+softmax+"-o y.npy", "", 0, "2x262144")
	expect(t, "diagnose "+softmax+"--got y.npy", "", 0, "all 524288 cells agree")
}
