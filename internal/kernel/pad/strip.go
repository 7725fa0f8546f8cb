package pad

// move copies size bytes to offset dst of a block, from offset src of the
// block's input or of the constant.
type move struct {
	dst, src, size int
	constant       bool
}

// strip is count blocks that lie end to end in dst, and are all made by the
// same moves. Block i has its input at src[first + i·pitch]; pitch may be zero
// or negative.
type strip struct {
	dst, src, constant []byte
	moves              []move
	count, size        int // size is a block's, in bytes
	first, pitch       int
}
