package pairing

import (
	"fmt"
	"math"

	"github.com/opexplorer/opexplorer/internal/format/dump"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// The error that rounding a layer's weights and inner values may cause, as a share of a typical output.
const (
	codesShare  = 0.05
	halvesShare = 0.002
)

// savedShare is that for a dump of narrow floats. If they were rounded only for saving, no layer has read what the
// dump holds. It is two of the largest rounding errors.
var savedShare = map[string]float64{dump.Float16.Stored: 0x1p-10, dump.BFloat16.Stored: 0x1p-7}

// noiseShare returns that of a model's coarsest numbers, or 0 if it has only float32 or better.
func noiseShare(g *graph.Graph) (share float64) {
	for _, n := range graph.Sorted(nil, g.Activations()...) {
		for _, v := range append(n.Operands(), n.Output) {
			switch {
			case len(v.Quantization.Scale) > 0, v.Stored == "bfloat16":
				return codesShare
			case v.Stored != "":
				share = halvesShare
			}
		}
	}
	return share
}

// noise sets one layer's error against what quantizing explains. All are real values.
type noise struct {
	// rms and worst are the errors that remain if the model's values are clamped to the range of the other's codes.
	rms, worst float64
	// signal and peak are the root mean square and the largest magnitude of the model's values.
	signal, peak float64
	step         float64 // between two codes, or 0
	bias         float64 // its root mean square
	share        float64
	// clipped is the share of the cells that lie outside that range, and lost the root mean square of what they lose.
	clipped, lost float64
}

// allowed is one step, which is three times what one rounding costs, and the share for the weights.
// That is a share of the products' sum, which a bias may cancel.
func (n noise) allowed() float64 { return math.Hypot(n.step, n.share*max(n.signal, n.bias)) }

func (n noise) isRounding() bool {
	const steps = 4
	return n.rms <= n.allowed() && n.worst <= steps*math.Hypot(n.step, n.share*max(n.peak, n.bias))
}

// mostLost is the share of a typical value that clipping may cost. A calibration gives up a few outliers on purpose.
const mostLost = 0.25

func (n noise) isAcceptable() bool { return n.isRounding() && n.lost <= mostLost*n.signal }

func (n noise) String() string {
	percent := func(x float64) string {
		if x == 0 {
			return "0%"
		}
		return fmt.Sprintf("%.3g%%", 100*x/n.signal)
	}
	text := fmt.Sprintf("its error is %s of a typical value, where rounding to the narrower type explains up to %s",
		percent(n.rms), percent(n.allowed()))
	if n.rms <= n.allowed() && !n.isRounding() {
		text += fmt.Sprintf(", but one cell is off by %.3g", n.worst)
	}
	if n.clipped > 0 {
		text += fmt.Sprintf("; the range of its codes also clips %.2g%% of the cells, which costs %s",
			100*n.clipped, percent(n.lost))
	}
	return text
}

// measureNoise compares each pair with what the model makes of the pairs before it, unless the share is 0.
// scaleOf has the scales of the tensors that were codes, by the dump's names.
func (s *search) measureNoise(share float64, scaleOf map[string]scale) map[string]noise {
	if share == 0 {
		return nil
	}
	measured := map[string]noise{}
	for _, v := range s.values {
		m := s.pairs[v]
		if m == nil || m.misfit || v.Node == nil {
			continue
		}
		want, got := s.store.get(&s.pending(v).slot), s.data(v)
		if want != nil && got != nil && want.Spec().Shape.Len() == got.Spec().Shape.Len() {
			n := measure(realsOf(want, s.scales[v]), realsOf(got, s.scales[v]), scaleOf[m.tensor.Name])
			n.step, n.share, n.bias = max(n.step, s.scales[v].step), share, s.biasBefore(v)
			measured[v.Name] = n
		}
	}
	return measured
}

// measureInputNoise adds each given input that the other model takes as codes, and so rounds before any layer.
func (s *search) measureInputNoise(measured map[string]noise, given []ops.AnyTensor, scaleOf map[string]scale) {
	for i, want := range given {
		v := s.graph.Inputs[i]
		m, got := s.pairs[v], s.data(v)
		if measured == nil || m == nil || m.misfit || got == nil {
			continue
		}
		if codes := scaleOf[m.tensor.Name]; codes.step != 0 {
			n := measure(realsOf(want, s.scales[v]), realsOf(got, s.scales[v]), codes)
			n.step = max(n.step, s.scales[v].step)
			measured[v.Name] = n
		}
	}
}

// biasBefore returns the largest root mean square of a float bias since the last pairs.
func (s *search) biasBefore(v *graph.Value) (rms float64) {
	for _, n := range graph.Sorted(func(known *graph.Value) bool { return known != v && s.pairs[known] != nil }, v) {
		bias := n.Weights["Bias"]
		if bias == nil || !bias.DType.IsFloat() {
			continue
		}
		if t, err := (graph.Evaluator{Limits: s.limits}).Data(bias); err == nil {
			rms = max(rms, measure(t, t, scale{}).signal)
		}
	}
	return rms
}

func measure(want, got ops.AnyTensor, codes scale) noise {
	n, cells := noise{step: codes.step}, float64(want.Spec().Shape.Len())
	lo, hi := math.Inf(-1), math.Inf(1)
	if codes.step != 0 {
		least, most := codes.dtype.Range()
		lo, hi = codes.real(float64(least)), codes.real(float64(most))
	}
	for offset := range int(cells) {
		x := want.Float(offset)
		held := min(max(x, lo), hi)
		if loss := math.Abs(x - held); loss > codes.step {
			n.clipped, n.lost = n.clipped+1/cells, n.lost+loss*loss
		}
		e := math.Abs(got.Float(offset) - held)
		n.rms, n.worst = n.rms+e*e, max(n.worst, e)
		n.signal, n.peak = n.signal+x*x, max(n.peak, math.Abs(x))
	}
	n.rms, n.signal, n.lost = math.Sqrt(n.rms/cells), math.Sqrt(n.signal/cells), math.Sqrt(n.lost/cells)
	return n
}
