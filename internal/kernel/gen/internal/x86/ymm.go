package x86

// What is inherently 256-bit. A YMM register is two halves of four lanes, and
// few shuffles cross between them. These are networks of such shuffles, which a
// wider machine can run as they are, but which another Width does not widen:
//
//	conv       the transpositions (transpose.go, narrow.go)
//	depthwise  gather and scatter

// Side is the side of the square that is transposed in registers.
const Side = 8

// TransposeFloats transposes the 4×4 matrix in each half of four rows, in place.
func (w *Asm) TransposeFloats(rows, scratch []Vec) {
	interleave(w.VUNPCKLPS, w.VUNPCKHPS, rows, scratch, 1, 2)
	interleave(w.VUNPCKLPD, w.VUNPCKHPD, scratch, rows, 2, 1)
}

// TransposeInts is TransposeFloats on the integer unit.
func (w *Asm) TransposeInts(rows, scratch []Vec) {
	interleave(w.VPUNPCKLDQ, w.VPUNPCKHDQ, rows, scratch, 1, 2)
	interleave(w.VPUNPCKLQDQ, w.VPUNPCKHQDQ, scratch, rows, 2, 1)
}

// TransposeWords turns four rows of eight 16-bit elements into eight columns, two to a row.
func (w *Asm) TransposeWords(rows, scratch []Vec) {
	interleave(w.VPUNPCKLWD, w.VPUNPCKHWD, rows, scratch, 1, 2)
	interleave(w.VPUNPCKLDQ, w.VPUNPCKHDQ, scratch, rows, 2, 1)
}

// interleave merges vectors 2i and 2i+1: their low elements into to[i·step], and their high ones gap further on.
func interleave(low, high func(...Op), from, to []Vec, step, gap int) {
	for i := range 2 {
		low(from[2*i+1], from[2*i], to[i*step])
		high(from[2*i+1], from[2*i], to[i*step+gap])
	}
}
