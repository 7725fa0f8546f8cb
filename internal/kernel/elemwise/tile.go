package elemwise

// tile is the work of one call to a loop: rows of n outputs each, which lie end
// to end in dst. dst may be the memory of an operand that is laid out like it.
type tile struct {
	dst     []byte
	rows, n int
	src     [4]operand
}

// operand is one input of a tile. Output (r, i) reads its element r·pitch + i·step.
type operand struct {
	data  []byte // exactly the elements that the tile reaches
	pitch int
	step  int // 1 for a vector, 0 for a scalar
}
