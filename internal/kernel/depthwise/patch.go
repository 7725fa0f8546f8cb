package depthwise

import "github.com/opexplorer/opexplorer/internal/kernel/requant"

// patching computes NHWC outputs straight from the input. A patch is where a course
// of rows crosses a strip of columns, in one block of channels. Its sums stay in
// registers while the input rows under it go by, each of which is loaded once:
//
//	input row  0 1 2 3 4     for 3 rows of taps at stride 1
//	output 0   0 1 2
//	output 1     0 1 2       the row of taps that the output row applies to it
//	output 2       0 1 2
//
// Strips are the outermost loop, and blocks the innermost. The patch's first input is at
// input[strip.source + course.source + channel], and likewise its first output.
type patching struct {
	slide   uint8 // an index in slides
	form    requant.Form
	rectify bool // as in convolution
	ceiling float32

	// These are as in scattering, but repeated to fill 32 bits.
	zeroPoint, lo, hi, flip uint32
	// blank is the input's zero point: a float32 if widened, and sixteen codes for quads.
	blank [4]uint32

	input, output []byte
	strips        []strip
	courses       []course
	channels      []int    // where each block starts in a pixel
	weights       []uint32 // see [patcher.pack]
	scales        []byte   // a scale or a scale16 for each block

	// All of these are in bytes. With dilation, pixel and the rows step over the other phases.
	pixel, inputRow, outputRow int
	blockWeights               int
	inputAhead, outputAhead    int // from a strip to the next
}

// strip is the columns of a patch.
type strip struct {
	source, target int
	columns        int
	bits           uint32 // bit j says that input column j is not padding; the flags follow
}

const (
	// raggedBit marks a strip that is short, or has padding further in than half a window.
	raggedBit = 1 << (24 + iota)
	signedBit // the codes are int8
	fetchBit  // prefetch the next strip
)

// scheduleBits is the most rows in a course.
const scheduleBits = 3

// course is the rows of a patch. Input rows that are padding are left out.
type course struct {
	source, target int
	rows           int
	// Bit i·scheduleBits + r of schedule says that output row r reads input row i.
	schedule uint64
	// These are bytes into the weights of a block: the bias of each output row, and
	// the taps that output row 0 would apply to input row 0.
	biases [scheduleBits]int
	taps   int
}

// scale16 shows the assembly the fields of a requant.Scale16.
type scale16 requant.Scale16

// quadEnds returns the last of the four taps that each quad of a run covers.
// At stride 2 both are even, so that neighbouring outputs share their quads.
func quadEnds(s slide) []int {
	if s.run <= 4 {
		return []int{s.run - 1}
	}
	return []int{4 - s.stride, s.run - 1}
}
