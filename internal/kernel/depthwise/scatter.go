package depthwise

import (
	"encoding/binary"

	"github.com/opexplorer/opexplorer/internal/kernel/requant"
)

// scatterForm is a requant.Form, by names that the assembly can see.
type scatterForm requant.Form

const (
	scatterSums    = scatterForm(requant.Sums) // float32 too
	scatterFixed   = scatterForm(requant.Fixed)
	scatterShifted = scatterForm(requant.Shifted)
	scatterFloat   = scatterForm(requant.Float)
	scatterWide    = scatterForm(requant.Wide)
)

// scale shows the assembly the fields of a requant.Scale. The bias has added its offset.
type scale requant.Scale

var scatterNames = [...]string{"sums", "fixed", "shifted", "float"}

// scattering writes buffered sums to the output. For row r, block b and column x,
//
//	output[r·outputRow + x·pixel + blocks[b].target[lane]] = sums[b·sumsBlock + r·sumsRow + x][lane]
//
// requantized as the form says.
type scattering struct {
	form   scatterForm
	planar bool
	// Vectors add the zero point and clamp as if the codes were signed, and then flip the sign bit.
	zeroPoint int16
	lo, hi    int8
	flip      uint8

	params           *requant.Params
	sums             []cell
	output           []byte
	blocks           []block
	scales           []scale
	filters          int // lanes that differ
	rows, columns    int
	sumsRow          int // in cells
	sumsBlock        int
	outputRow, pixel int // in bytes
}

func scatterGo(s *scattering) { s.scatterFrom(0) }

// scatterFrom writes the columns from first on.
func (s *scattering) scatterFrom(first int) {
	output, pixel := s.output, s.pixel
	for r := range s.rows {
		for b := range s.blocks {
			sums := s.sums[b*s.sumsBlock+r*s.sumsRow:][first:s.columns]
			for lane, target := range s.blocks[b].target[:s.filters] {
				at := r*s.outputRow + first*pixel + target
				if s.form == scatterSums {
					for x := range sums {
						binary.NativeEndian.PutUint32(output[at:at+4], sums[x][lane])
						at += pixel
					}
					continue
				}
				f := s.scales[b].Filter[lane]
				offset := s.params.Offset(f)
				for x := range sums {
					output[at] = byte(s.params.Apply(f, int32(sums[x][lane]-offset)))
					at += pixel
				}
			}
		}
	}
}

// scatterWith runs a vector routine, which needs eight columns. In NHWC it
// stores eight lanes even if there are fewer filters, from left to right, so
// that only the last pixels of a row must be left to Go.
func scatterWith(vector func(*scattering), s *scattering) (vectorized bool) {
	spared := 0
	if !s.planar {
		spared = (lanes - 1) / s.filters
	}
	if s.columns-spared < lanes {
		scatterGo(s)
		return false
	}
	s.columns -= spared
	vector(s)
	s.columns += spared
	if spared > 0 {
		s.scatterFrom(s.columns - spared)
	}
	return true
}
