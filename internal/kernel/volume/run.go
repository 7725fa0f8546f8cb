package volume

import (
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/ops"
)

// Run implements [kernel.Program].
func (p *program) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	p.copy.input, p.copy.output = rawmem.Bytes(inputs[0]), rawmem.Bytes(output)
	defer func() { p.copy = copying{} }()
	for _, part := range p.parts {
		images := p.sizes.Batch * part.outputs
		for first := 0; first < images; first += part.whole.images {
			b := &part.whole
			if images-first < b.images {
				b = &part.rest
			}
			if err := p.runBatch(part, b, first); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *program) runBatch(part *part, b *batch, first int) error {
	p.log.Note(part.path())
	c := &p.copy
	c.part, c.first = part, first
	src, dst := p.woven[:b.images*p.wovenBytes(part)], p.result[:b.images*p.resultBytes(part)]
	if part.reads {
		src = c.input[first*p.in.slice:][:b.images*p.in.slice]
	} else {
		p.runCopy(false, b.images, p.in.pieces, p.in.piece*part.taps)
	}
	if part.writes {
		dst = c.output[first*p.out.slice:][:b.images*p.out.slice]
	}
	rawmem.Point(b.inputs[0], src)
	rawmem.Point(b.output, dst)
	err := b.Run(b.output, b.inputs[:])
	rawmem.Point(b.inputs[0], nil)
	rawmem.Point(b.output, nil)
	if !part.writes {
		p.log.Note(pathScattered)
		p.runCopy(true, b.images, p.out.pieces, p.out.piece)
	}
	return err
}

// copying is the job in hand: to weave a batch, or to scatter its results. A task is some pieces of one image.
type copying struct {
	input, output     []byte
	part              *part
	first             int // of the part's images
	scatters          bool
	perTask, perImage int
}

func (p *program) runCopy(scatters bool, images, pieces, bytes int) {
	c := &p.copy
	c.scatters, c.perTask = scatters, max(threadBytes/bytes, 1)
	c.perImage = intmath.CeilDiv(pieces, c.perTask)
	p.team.Run(p, images*c.perImage)
}

// Do implements [parallel.Job].
func (p *program) Do(_, task int) {
	c := &p.copy
	image, piece := task/c.perImage, task%c.perImage*c.perTask
	n, o := (c.first+image)/c.part.outputs, (c.first+image)%c.part.outputs
	if c.scatters {
		s := &p.out
		dst, src := c.output[n*s.image+c.part.target(o)*s.slice+piece*s.pitch:], p.result[(image*s.pieces+piece)*s.piece:]
		copyPieces(dst, s.pitch, src, s.piece, s.piece, min(c.perTask, s.pieces-piece))
		return
	}
	s, taps := &p.in, c.part.taps
	count := min(c.perTask, s.pieces-piece)
	for tap := range taps {
		dst := p.woven[((image*s.pieces+piece)*taps+tap)*s.piece:]
		if slice := c.part.source(o, tap); slice >= 0 {
			copyPieces(dst, taps*s.piece, c.input[n*s.image+slice*s.slice+piece*s.pitch:], s.pitch, s.piece, count)
			continue
		}
		// Padding holds the zero point, which for floats is all zero bytes. The first piece is repeated.
		dst[0] = byte(p.input.Quantization.ZeroPointOf(0))
		for done := 1; done < s.piece; {
			done += copy(dst[done:s.piece], dst[:done])
		}
		copyPieces(dst, taps*s.piece, dst, 0, s.piece, count)
	}
}

func copyPieces(dst []byte, dstPitch int, src []byte, srcPitch, bytes, count int) {
	const rgb = 3 * 4 // the pixel of a video's first layer, which a call to copy would take thrice as long over
	switch {
	case dstPitch == bytes && srcPitch == bytes:
		copy(dst, src[:count*bytes])
	case bytes == rgb:
		for i := range count {
			*(*[rgb]byte)(dst[i*dstPitch:]) = [rgb]byte(src[i*srcPitch:])
		}
	default:
		for i := range count {
			copy(dst[i*dstPitch:], src[i*srcPitch:][:bytes])
		}
	}
}
