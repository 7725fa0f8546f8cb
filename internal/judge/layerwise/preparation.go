package layerwise

import (
	"fmt"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
)

// mostColours is the most channels that an image has. A tensor with more is scaled as a whole.
const mostColours = 4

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
	return compare.Map(im.AnyTensor, func(offset int, x float64) float64 {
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

// rescaling is the scaling that leads from one convention to another.
type rescaling struct {
	preparation
	from, to string
}

// rescalings lists first those from a convention whose range holds the image.
func (im image) rescalings() []rescaling {
	var likely, others []rescaling
	for _, from := range conventions {
		holds := true
		for _, offset := range compare.Spread(im.Spec().Shape.Len(), sampleCells) {
			c := im.channel(offset) % 3
			holds = holds && math.Abs(im.Float(offset)*from.deviation[c]+from.mean[c]-127.5) < 128
		}
		for _, to := range conventions {
			s := rescaling{from: from.name, to: to.name}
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
	for _, s := range im.rescalings() {
		if near(p.gains, s.gains, 0) && near(p.shifts, s.shifts, size) {
			text += fmt.Sprintf(": that turns %s into %s", s.from, s.to)
			break
		}
	}
	fix := fmt.Sprintf("prepare the input as the original does, or give the first layer (x − %s) / %s", shifts, gains)
	return append(causes, diagnose.Cause{ID: "input_scale", Text: text, Fix: fix})
}
