package pad

import "github.com/opexplorer/opexplorer/internal/kernel"

// loop writes a strip. It makes each move for all the blocks in turn, so that
// the choice of instructions for the move's size is made once.
type loop struct {
	name kernel.Name
	run  func(*strip)
}

var loops = kernel.Table[loop]{kernel.Generic: {kernel.Declare(kernel.Generic, "pad/strip"), stripGo}}

func stripGo(s *strip) {
	for _, m := range s.moves {
		src, at, pitch := s.src, s.first+m.src, s.pitch
		if m.constant {
			src, at, pitch = s.constant, m.src, 0
		}
		dst := s.dst[m.dst:]
		switch m.size {
		case 1:
			for i := range s.count {
				dst[i*s.size] = src[at+i*pitch]
			}
		case 4:
			for i := range s.count {
				*(*[4]byte)(dst[i*s.size:]) = [4]byte(src[at+i*pitch:])
			}
		default:
			for i := range s.count {
				copy(dst[i*s.size:][:m.size], src[at+i*pitch:])
			}
		}
	}
}
