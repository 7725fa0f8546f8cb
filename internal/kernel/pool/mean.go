package pool

import (
	"encoding/binary"
	"math"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/parallel"
	"github.com/opexplorer/opexplorer/ops"
)

var meanName = kernel.Declare(kernel.Generic, "pool/mean-codes")

const (
	// wordLanes bytes are added at once, as two words of four 16-bit sums, which hold wordTaps taps.
	wordLanes, wordTaps = 8, 256
	evenBytes           = 0x00ff00ff00ff00ff
	// meanLanes is the most lanes whose sums are kept at a time.
	meanLanes = 512
)

// mean averages 8-bit codes as integers, in windows of any size. A task is some output pixels.
type mean struct {
	axes       [3]window.Axis
	includePad bool
	lanes      int
	pixels     int // of the output, over all planes
	perTask    int
	flip       byte      // makes a code unsigned
	zero       int64     // the input's zero point
	outputs    [256]byte // the output for each average, made unsigned

	team     *parallel.Team
	log      *kernel.Log
	dst, src []byte // of the current run
}

// NewMean prepares a checked average pooling of codes, under [ops.RoundDouble].
func NewMean(op *ops.AvgPool, input, output ops.Spec, config kernel.Config) kernel.Program {
	s, _ := spatial.Of(op, input)
	m := &mean{
		axes: [3]window.Axis{spatial.Point, spatial.Point}, includePad: op.CountIncludePad, lanes: 1,
		zero: int64(input.Quantization.ZeroPointOf(0)), log: config.Log,
	}
	copy(m.axes[len(m.axes)-len(s.Axes):], s.Axes)
	if op.Layout == ops.NHWC {
		m.lanes = s.Channels
	}
	least, _ := input.DType.Range()
	lo, hi := kernel.CodeLimits(op.Activation, output)
	for i := range m.outputs {
		steps := float64(least+int64(i)-m.zero) * float64(input.Quantization.ScaleOf(0)) / float64(op.OutputScale)
		m.outputs[i] = byte(int64(min(max(math.Round(steps)+float64(op.OutputZeroPoint), float64(lo)), float64(hi))))
	}
	m.flip, m.pixels = byte(least), output.Shape.Len()/m.lanes
	m.perTask = max(taskBytes/m.lanes/s.Taps().Len(), 1)
	m.team = parallel.NewTeam(min(config.Threads, m.pixels/m.perTask))
	return m
}

func (m *mean) Info() kernel.Info { return kernel.Info{Kernels: []kernel.Name{meanName}} }

func (m *mean) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	m.log.Note(meanName)
	m.dst, m.src = rawmem.Bytes(output), rawmem.Bytes(inputs[0])
	m.team.Run(m, intmath.CeilDiv(m.pixels, m.perTask))
	m.dst, m.src = nil, nil
	return nil
}

// Do implements [parallel.Job].
func (m *mean) Do(_, task int) {
	var t tally
	for pixel := task * m.perTask; pixel < min((task+1)*m.perTask, m.pixels); pixel++ {
		first, inside, counted := m.locate(pixel)
		// The sums are of unsigned codes, and lack the padding that counts.
		taps := int64(inside[0].count * inside[1].count * inside[2].count)
		rest := (counted-taps)*m.zero - taps*int64(m.flip)
		for lane := 0; lane < m.lanes; lane += meanLanes {
			t.lanes = min(m.lanes-lane, meanLanes)
			for d := range inside[0].count {
				for h := range inside[1].count {
					t.addRow(m.src[first+d*inside[0].step+h*inside[1].step+lane:], inside[2], m.flip)
				}
			}
			t.carry()
			m.divide(m.dst[pixel*m.lanes+lane:], t.sums[:t.lanes], rest, counted)
		}
	}
}

// locate returns where the first tap of an output pixel lies in the input, its taps
// inside the input along each axis, and its divisor.
func (m *mean) locate(pixel int) (first int, inside [3]taps, counted int64) {
	pitch := m.lanes
	counted = 1
	for i := len(m.axes) - 1; i >= 0; i-- {
		a := &m.axes[i]
		o := pixel % a.Out
		skipped := a.TapsBelow(o, 0)
		inside[i] = taps{a.TapsBelow(o, a.In) - skipped, a.Dilation * pitch}
		if m.includePad {
			counted *= int64(a.TapsBelow(o, a.In+a.After))
		} else {
			counted *= int64(inside[i].count)
		}
		first += a.Position(o, skipped) * pitch
		pixel, pitch = pixel/a.Out, pitch*a.In
	}
	return first + pixel*pitch, inside, counted
}

// tally is the sums of some lanes of a window, which divide leaves at zero.
type tally struct {
	lanes int
	sums  [meanLanes]int64
	// The latest taps are in words, one for the even and one for the odd of every wordLanes lanes.
	words [meanLanes / wordLanes][2]uint64
	taps  int
}

// addRow adds one row of a window.
func (t *tally) addRow(src []byte, row taps, flip byte) {
	words := t.words[:t.lanes/wordLanes]
	for lane := len(words) * wordLanes; lane < t.lanes; lane++ {
		var sum int64
		for tap := range row.count {
			sum += int64(src[lane+tap*row.step] ^ flip)
		}
		t.sums[lane] += sum
	}
	for tap := 0; tap < row.count && len(words) > 0; tap++ {
		addWords(words, src[tap*row.step:], uint64(flip)*0x0101010101010101)
		t.taps++
		if t.taps == wordTaps {
			t.carry()
		}
	}
}

func addWords(words [][2]uint64, src []byte, flips uint64) {
	for i := range words {
		word := binary.LittleEndian.Uint64(src[i*wordLanes:i*wordLanes+wordLanes]) ^ flips
		words[i][0] += word & evenBytes
		words[i][1] += word >> 8 & evenBytes
	}
}

// carry empties the words into the sums.
func (t *tally) carry() {
	for i := range t.lanes / wordLanes {
		sums, even, odd := (*[wordLanes]int64)(t.sums[i*wordLanes:]), t.words[i][0], t.words[i][1]
		for j := 0; j < wordLanes-1; j += 2 {
			sums[j], sums[j+1] = sums[j]+int64(uint16(even)), sums[j+1]+int64(uint16(odd))
			even, odd = even>>16, odd>>16
		}
		t.words[i] = [2]uint64{}
	}
	t.taps = 0
}

// divide rounds ties away from zero. A quotient that is no tie lies 1/(2·divisor) or more from one.
// Half of that is a margin for the errors of float64.
func (m *mean) divide(dst []byte, sums []int64, rest, divisor int64) {
	inverse := 1 / float64(divisor)
	half := 0.5 + inverse/4
	dst = dst[:len(sums)]
	for i, sum := range sums {
		quotient := float64(sum+rest) * inverse
		dst[i], sums[i] = m.outputs[byte(int64(quotient+math.Copysign(half, quotient)))^m.flip], 0
	}
}
