package depthwise

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/requant"
	"github.com/opexplorer/opexplorer/ops"
)

// block says where the lanes of eight filters are in the tensors.
type block struct {
	// source and target are the bytes from a pixel's first channel to each
	// lane's input channel and filter.
	source, target [lanes]int
	// In NHWC, shuffle picks the lanes from the eight channels at source[0]:
	// by index for floats, and for codes by byte, the lower row's from 8 on.
	shuffle cell
}

// filterOf returns the filter in a lane. A last block that is not full starts
// earlier, and repeats filters of the block before; if there is none, it
// repeats its last filter.
func (p *program) filterOf(block, lane int) int {
	return min(max(min(block*lanes, p.Filters-lanes), 0)+lane, p.Filters-1)
}

// pairShuffle widens byte 0 of each of two rows of eight to a pair of int16.
const pairShuffle = 0x80_08_80_00

func (p *program) packBlocks(v *kernel.Conv) {
	p.blocks = make([]block, intmath.CeilDiv(v.Filters, lanes))
	p.targets = make([]int, len(p.blocks))
	multiplier := v.Filters / v.Channels
	for i := range p.blocks {
		b := &p.blocks[i]
		for lane := range lanes {
			f := p.filterOf(i, lane)
			b.source[lane], b.target[lane] = f/multiplier*p.in.channel, f*p.out.channel
			b.shuffle[lane] = uint32(f/multiplier - p.filterOf(i, 0)/multiplier)
			if p.planar {
				b.shuffle[lane] = uint32(lane)
			}
			if p.paired {
				b.shuffle[lane] = pairShuffle + b.shuffle[lane]*0x00_01_00_01
			}
		}
		p.targets[i] = b.target[0]
		if p.buffered {
			p.targets[i] = i * p.sumsBlock * cellSize
		}
	}
}

// newConvolution cuts the window's rows into the longest runs of taps for
// which there is a kernel.
func (p *program) newConvolution(v *kernel.Conv) convolution {
	c := convolution{
		paired: p.paired, run: 1, stride: v.Stride[1], strip: p.strip,
		ringStep: p.rowStep * p.ringRow, ringBlock: p.ringBlock, pixel: p.out.pixel, outputRow: p.out.row,
	}
	if p.buffered {
		c.pixel = cellSize
	}
	for _, s := range slides {
		if v.Dilation[1] == 1 && s.stride == c.stride && v.Window[1]%s.run == 0 {
			c.run = s.run
		}
	}
	for row := range p.tapRows {
		for q := 0; q < v.Window[1]; q += c.run {
			c.runs = append(c.runs, row*p.tapStep*p.ringRow+q*v.Dilation[1])
		}
	}
	p.weights = rawmem.Aligned[cell](len(p.blocks) * c.blockWeights())
	return c
}

// packWeights stores, for every lane, what the functions give for its filter:
//
//	| bias | tap 0,0 | tap 0,1 | … | tap 1,0 | … |   a cell each, for block after block
func (p *program) packWeights(bias func(f int) uint32, weight func(f, row, q int) uint32) {
	cells := p.weights
	for b := range p.blocks {
		for lane := range lanes {
			f := p.filterOf(b, lane)
			cells[0][lane] = bias(f)
			for row := range p.tapRows {
				for q := range p.Window[1] {
					cells[1+row*p.Window[1]+q][lane] = weight(f, row, q)
				}
			}
		}
		cells = cells[1+p.tapRows*p.Window[1]:]
	}
}

func (p *program) packFloats(v *kernel.Conv, c *convolution) {
	weights := kernel.Data[float32](v.Op.Kernel)
	p.packWeights(func(f int) uint32 { return math.Float32bits(float32(v.Bias(f))) }, func(f, row, q int) uint32 {
		return math.Float32bits(weights[v.WeightOffset(f, 0, row, q)])
	})
	c.rectify, _, c.ceiling = v.Limits()
}

// packCodes packs an 8-bit convolution. The ring holds unsigned codes from
// which the zero point has not been subtracted; the bias makes up for that.
func (p *program) packCodes(v *kernel.Conv, w *worker) {
	zero := int64(v.Input.Quantization.ZeroPointOf(0))
	if v.Input.DType == ops.Int8 {
		zero, p.signFlip = zero+128, 0x0080_0080
	}
	for lane := range lanes {
		p.blank[lane] = uint32(zero | zero<<16)
	}
	weight := func(f, row, q int) int64 {
		if row == v.Window[0] {
			return 0
		}
		return codeWeight(v, f, row, q)
	}
	biases := make([]int64, v.Filters)
	for f := range biases {
		biases[f] = int64(v.Bias(f))
		for tap := range v.Window[0] * v.Window[1] {
			biases[f] -= zero * weight(f, tap/v.Window[1], tap%v.Window[1])
		}
	}
	if params := requant.New(v); params.Multipliers == nil {
		w.convolution.rectify = v.Op.Activation != ops.ActivationNone
	} else {
		p.packScales(&w.scattering, &params, v.Input.DType)
		for f := range biases {
			biases[f] += int64(params.Offset(f))
		}
	}
	p.packWeights(func(f int) uint32 { return uint32(biases[f]) }, func(f, row, q int) uint32 {
		return uint32(uint16(weight(f, 2*row, q))) | uint32(weight(f, 2*row+1, q))<<16
	})
}

func (p *program) packScales(s *scattering, params *requant.Params, dtype ops.DType) {
	s.form, s.params = scatterForm(params.Form), params
	if s.form == scatterWide {
		p.scatter = portable.scatter
	}
	var shift int32
	if dtype == ops.Uint8 {
		shift, s.flip = 128, 0x80
	}
	s.zeroPoint, s.lo, s.hi = int16(params.ZeroPoint-shift), int8(params.Lo-shift), int8(params.Hi-shift)
	p.scales = make([]scale, len(p.blocks))
	for b := range p.scales {
		p.scales[b] = scale(params.Scale(func(lane int) int { return p.filterOf(b, lane) }))
	}
}
