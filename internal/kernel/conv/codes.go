package conv

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/requant"
)

// coder is the vector routines for 8-bit codes. All but the transposer are optional.
type coder struct {
	widenName kernel.Name
	// widen sets dst[i] = (src[i] ^ flip) − zero for i below n, which is widenLeast or more.
	widen        func(dst *int16, src *byte, n, flip, zero int)
	widenLeast   int
	fixed, float scaler
	transposer   transposer[byte]
}

// scaler sets dst[i·pitch+f] to the code of sums[i·sumsPitch+f], for i below
// pixels and f below requant.Lanes. It reads a pixel's sums before it writes its
// codes. The limits are the least and the greatest y, and the zero point.
type scaler struct {
	name kernel.Name
	run  func(dst *byte, pitch int, sums *int32, sumsPitch, pixels int, scale *scale, limits *int32)
}

// scale shows the assembly the fields of a requant.Scale.
type scale requant.Scale

var coders = kernel.Table[coder]{kernel.Generic: {transposer: transposer[byte]{run: transposeGo[byte]}}}

// vectorize takes up those of the coder's routines that suit the convolution.
func (q *quantized[S]) vectorize(config kernel.Config) {
	q.coder = coders.For(config.ISA)
	q.transposer.log = q.log
	if q.channels*q.cols.in < q.widenLeast {
		q.widen = nil
	}
	if q.widen != nil {
		q.kernels = append(q.kernels, q.widenName)
	}
	if q.widen != nil && q.in.channel != 1 && min(q.channels, q.cols.in) >= q.transposer.side {
		q.kernels = append(q.kernels, q.transposer.name)
		q.pixels = make([][]byte, len(q.threads))
		for i := range q.pixels {
			kernel.Reserve(config.Scratch, &q.pixels[i], min(q.cols.cells(q.extent.cols), q.cols.in)*q.channels)
		}
	}
	switch q.params.Form {
	case requant.Fixed, requant.Shifted:
		q.scaler = q.fixed
	case requant.Float:
		q.scaler = q.float
	}
	if q.scaler.run != nil && !q.params.CanOverflow {
		q.kernels = append(q.kernels, q.scaler.name)
		q.packScales()
	}
}

// packScales prepares the scaler's constants, and adds its offsets to the bias.
func (q *quantized[S]) packScales() {
	zero := q.params.ZeroPoint
	q.scales, q.limits = make([][]scale, q.filters), [3]int32{q.params.Lo - zero, q.params.Hi - zero, zero}
	for _, p := range q.panels {
		for f := range p.filters {
			p.bias[f] += S(q.params.Offset(p.first + f))
		}
		for f := 0; f < p.filters; f += requant.Lanes {
			s := q.params.Scale(func(lane int) int { return p.first + min(f+lane, p.filters-1) })
			q.scales[p.first] = append(q.scales[p.first], scale(s))
		}
	}
}

// writeCodes is write for a convolution with a scaler. Codes that it cannot
// put straight into the output replace their sums first.
func (q *quantized[S]) writeCodes(output []byte, sums []int32, pixels, first, filters int) {
	const lanes = requant.Lanes
	pixel, channel, pitch := q.out.pixel, q.out.channel, q.sumsPitch*rawmem.SizeOf[int32]()
	q.log.Note(q.scaler.name)
	for i := range q.scales[first] {
		f, scale := i*lanes, &q.scales[first][i]
		from, to := sums[f:][:(pixels-1)*q.sumsPitch+lanes], output[(first+f)*channel:]
		if channel == 1 && filters-f >= lanes {
			_ = to[(pixels-1)*pixel+lanes-1]
			q.scaler.run(&to[0], pixel, &from[0], q.sumsPitch, pixels, scale, &q.limits[0])
			continue
		}
		codes := rawmem.Cast[byte](from)
		q.scaler.run(&codes[0], pitch, &from[0], q.sumsPitch, pixels, scale, &q.limits[0])
		n := min(filters-f, lanes)
		if channel != 1 {
			q.transposer.transpose(to, channel, codes, pitch, pixels, n)
		} else {
			for j := range pixels {
				copy(to[j*pixel:][:n], codes[j*pitch:])
			}
		}
	}
}
