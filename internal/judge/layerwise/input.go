package layerwise

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// mostColours is the most channels that an image has. A tensor with more is scaled as a whole.
	mostColours = 4
	// inputRounding is what preparing an input may lose, as a share of its largest value.
	inputRounding = 2e-6
)

// image is an input, with the place of its channels: cell i is in channel i / stride mod channels.
type image struct {
	ops.AnyTensor
	stride, channels int
}

func imageOf(t ops.AnyTensor) image {
	shape := t.Spec().Shape
	if len(shape) >= 3 {
		for _, axis := range []int{1, len(shape) - 1, 0} {
			if shape[axis] == 3 || shape[axis] > 1 && shape[axis] <= mostColours && !slices.Contains(shape, 3) {
				return image{t, shape.Strides()[axis], shape[axis]}
			}
		}
	}
	return image{t, 1, 1}
}

func (im image) channel(offset int) int { return offset / im.stride % im.channels }

// preparation makes the port's input of the original's: it may reverse the
// colours, and then gives channel c the values gains[c]·x + shifts[c]. Both may be nil.
type preparation struct {
	reversed      bool
	gains, shifts []float64
}

func (p preparation) of(im image) ops.AnyTensor {
	dtype := im.Spec().DType
	least, most := dtype.Range()
	return mapped(im.AnyTensor, func(offset int, x float64) float64 {
		c := im.channel(offset)
		if p.reversed && c < 3 { // A fourth channel is the opacity.
			x = im.Float(offset + (2-2*c)*im.stride)
		}
		if p.gains != nil {
			x = p.gains[c]*x + p.shifts[c]
		}
		if !dtype.IsFloat() {
			x = min(max(math.Round(x), float64(least)), float64(most))
		}
		return x
	})
}

func (im image) orders() []preparation {
	if im.channels < 3 {
		return []preparation{{}}
	}
	return []preparation{{}, {reversed: true}}
}

// convention is a usual way to prepare a pixel p from 0 to 255: (p − mean) / deviation.
type convention struct {
	name            string
	mean, deviation [3]float64
}

func thrice(v float64) [3]float64 { return [3]float64{v, v, v} }

var conventions = []convention{
	{"0..1", thrice(0), thrice(255)},
	{"−1..1", thrice(127.5), thrice(127.5)},
	{"ImageNet's mean and deviation", [3]float64{123.675, 116.28, 103.53}, [3]float64{58.395, 57.12, 57.375}},
	{"0..255", thrice(0), thrice(1)},
	{"0..255 less ImageNet's mean", [3]float64{123.68, 116.779, 103.939}, thrice(1)},
	{"0..255 less ImageNet's mean, as BGR", [3]float64{103.939, 116.779, 123.68}, thrice(1)},
	{
		"ImageNet's mean and deviation, without dividing by 255",
		[3]float64{0.485, 0.456, 0.406}, [3]float64{0.229, 0.224, 0.225},
	},
}

// suspect is the scaling that leads from one convention to another.
type suspect struct {
	preparation
	from, to string
}

// suspects lists first those from a convention whose range holds the image.
func (im image) suspects() []suspect {
	var likely, others []suspect
	for _, from := range conventions {
		holds := true
		for _, offset := range compare.Spread(im.Spec().Shape.Len(), sampleCells) {
			c := im.channel(offset) % 3
			holds = holds && math.Abs(im.Float(offset)*from.deviation[c]+from.mean[c]-127.5) < 128
		}
		for _, to := range conventions {
			s := suspect{from: from.name, to: to.name}
			for c := range im.channels {
				c %= 3
				s.gains = append(s.gains, from.deviation[c]/to.deviation[c])
				s.shifts = append(s.shifts, (from.mean[c]-to.mean[c])/to.deviation[c])
			}
			if from != to && holds {
				likely = append(likely, s)
			} else if from != to {
				others = append(others, s)
			}
		}
	}
	return append(likely, others...)
}

func (p preparation) causes(im image) (causes []diagnose.Cause) {
	if p.reversed {
		causes = append(causes, diagnose.Cause{
			ID: "input_channels", Text: "the input's colour channels are reversed, as BGR is to RGB",
			Fix: "reverse the channels before the first layer; OpenCV reads pictures as BGR, and Pillow as RGB",
		})
	}
	if p.gains == nil {
		return causes
	}
	near := func(a, b []float64, floor float64) bool {
		return slices.EqualFunc(a, b, func(x, y float64) bool { return math.Abs(x-y) <= 1e-3*max(math.Abs(y), floor) })
	}
	size := measure(im.AnyTensor, p.of(im)).got
	spell := func(values []float64, floor float64) string {
		var texts []string
		for _, v := range values {
			if math.Abs(v) < 1e-5*floor {
				v = 0
			}
			texts = append(texts, fmt.Sprintf("%.4g", v))
		}
		if len(slices.Compact(slices.Clone(texts))) == 1 {
			return texts[0]
		}
		return "[" + commas(texts) + "]"
	}
	gains, shifts := spell(p.gains, 0), spell(p.shifts, size)
	text := fmt.Sprintf("the input is x·%s + %s, where x is the original's", gains, shifts)
	for _, s := range im.suspects() {
		if near(p.gains, s.gains, 0) && near(p.shifts, s.shifts, size) {
			text += fmt.Sprintf(": that turns %s into %s", s.from, s.to)
			break
		}
	}
	fix := fmt.Sprintf("prepare the input as the original does, or give the first layer (x − %s) / %s", shifts, gains)
	return append(causes, diagnose.Cause{ID: "input_scale", Text: text, Fix: fix})
}

// compareInput returns a finding if the dump has another input than the original had.
func (c *checker) compareInput(v *graph.Value) *Finding {
	original := c.original(v)
	if original == nil || !c.isDumped(v) {
		return nil
	}
	got, err := c.portTensor(v)
	if err != nil { // The layers that read it say so.
		return nil
	}
	d := measure(original, got)
	limit := distance{}
	if v.DType.IsFloat() {
		limit.largest = max(inputRounding, c.Tolerance.Narrow.Unit()) * largestIn(original)
		limit.typical = limit.largest
	}
	if d.within(limit) {
		return nil
	}
	result := mismatch(original, got, d, limit)
	if causes := inputCauses(imageOf(original), got); causes != nil {
		result.Verdict, result.Causes = diagnose.Explained, causes
	}
	figures := figuresOf(original, got)
	layer := &graph.Layer{Op: InputOp, Outputs: []*graph.Value{v}}
	return &Finding{Layer: layer, Result: &result, Alone: figures, Accumulated: figures, Blamed: layer}
}

func largestIn(t ops.AnyTensor) (largest float64) {
	for offset := range t.Spec().Shape.Len() {
		if x := math.Abs(t.Float(offset)); x > largest && finite(x) {
			largest = x
		}
	}
	return largest
}

// inputCauses finds the simplest preparation that gives got, or returns nil.
func inputCauses(im image, got ops.AnyTensor) []diagnose.Cause {
	tries := im.orders()[1:]
	if im.Spec().Shape.Len() >= 2*leastEvidence*im.channels {
		for _, p := range im.orders() {
			tries = append(tries, p.fitted(im, got))
		}
	}
	before := measure(im.AnyTensor, got)
	for _, p := range tries {
		// A shift may cancel most of the value, and keep its rounding.
		limit := inputRounding * largestIn(got)
		for _, shift := range p.shifts {
			limit = max(limit, inputRounding*math.Abs(shift))
		}
		if !got.Spec().DType.IsFloat() && p.gains != nil {
			limit = 1
		}
		d := measure(p.of(im), got)
		if d.largest <= limit && d.typical <= mostLeft*before.typical && !slices.Contains(p.gains, 0) {
			return p.causes(im)
		}
	}
	for _, way := range narrowings[:2] {
		tolerance, _ := compare.ParseTolerance(way.format) // It is one of them.
		if compare.Identical(got, rounded(im.AnyTensor, tolerance.Narrow.Roundings()[0])) {
			return way.verdict().Causes
		}
	}
	return nil
}

// fitted adds each channel's line of least squares. Codes at the ends of their range may be clamped, and are left out.
func (p preparation) fitted(im image, got ops.AnyTensor) preparation {
	ordered, dtype := p.of(im), got.Spec().DType
	least, most := dtype.Range()
	xs, ys := make([][]float64, im.channels), make([][]float64, im.channels)
	for _, offset := range compare.Spread(got.Spec().Shape.Len(), 1<<16) {
		if dtype.IsFloat() || least < got.Int(offset) && got.Int(offset) < most {
			c := im.channel(offset)
			xs[c], ys[c] = append(xs[c], ordered.Float(offset)), append(ys[c], got.Float(offset))
		}
	}
	for c := range im.channels {
		shift, gain := stat.LinearRegression(xs[c], ys[c], nil, false)
		if !finite(gain) { // The channel is constant.
			shift, gain = 0, 0
		}
		p.gains, p.shifts = append(p.gains, gain), append(p.shifts, shift)
	}
	return p
}

// inputChanges lists the usual preparations of an input that the dump lacks.
func (t *trial) inputChanges(yield func(*change) bool) {
	for _, v := range t.assumed {
		im := imageOf(t.own[v])
		tries := im.orders()[1:]
		for _, s := range im.suspects()[:2*(len(conventions)-1)] {
			tries = append(tries, s.preparation)
		}
		for _, p := range tries {
			if !yield(&change{Cause: p.causes(im)[0], rank: networkRank, sources: state{v: p.of(im)}}) {
				return
			}
		}
	}
}
