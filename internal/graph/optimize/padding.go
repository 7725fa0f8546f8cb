package optimize

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// foldPadding lets a convolution that has no padding of its own add that of a Pad before it. Channels come last.
func foldPadding(_ *pass, n *graph.Node) *graph.Value {
	conv, ok := n.Op.(*ops.Conv)
	if !ok || conv.AutoPad != ops.Explicit || !isUnpadded(conv.Padding...) || n.Inputs[0].Node == nil {
		return nil
	}
	padded := n.Inputs[0]
	pad, ok := padded.Node.Op.(*ops.Pad)
	if !ok || len(pad.Padding) == 0 {
		return nil
	}
	last := len(pad.Padding) - 1
	addsZeros := pad.Value == float64(padded.Quantization.ZeroPointOf(0))
	if !isUnpadded(pad.Padding[0], pad.Padding[last]) || pad.Mode == ops.PadConstant && !addsZeros {
		return nil
	}
	folded := *conv
	folded.Padding, folded.PadMode = pad.Padding[1:last], pad.Mode // Conv refuses a crop, and so the Pad stays.
	return graph.Apply(&folded, n.Weights, labelled(padded.Node.Inputs[0], padded))
}

func isUnpadded(padding ...[2]int) bool {
	return !slices.ContainsFunc(padding, func(pad [2]int) bool { return pad != [2]int{} })
}
