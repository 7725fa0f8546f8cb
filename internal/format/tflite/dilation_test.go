package tflite

import (
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
)

type dilationTest struct {
	kind, weights      int8
	shape              []int32
	block, pads, crops []int32
	// What the one convolution has, if there is to be one.
	dilation []int
	padding  [][2]int
}

var dilationTests = map[string]dilationTest{
	"2-D": {0, 0, []int32{2, 5, 7, 1}, []int32{2, 3}, []int32{2, 3, 3, 5}, []int32{0, 1, 0, 2},
		[]int{2, 3}, [][2]int{{2, 2}, {3, 3}}},
	"1-D, causal": {0, 0, []int32{1, 9, 1}, []int32{4}, []int32{8, 3}, []int32{0, 3},
		[]int{1, 4}, [][2]int{{0, 0}, {8, 0}}},
	"8-bit": {9, 9, []int32{1, 9, 1}, []int32{2}, []int32{2, 3}, []int32{1, 1},
		[]int{1, 2}, [][2]int{{0, 0}, {1, 2}}},
	"dynamic-range":               {0, 9, []int32{1, 9, 1}, []int32{2}, []int32{2, 3}, []int32{0, 1}, []int{1, 1}, nil},
	"cropped further than padded": {0, 0, []int32{1, 9, 1}, []int32{2}, []int32{0, 1}, []int32{1, 1}, nil, nil},
}

// net has two convolutions that share their SPACE_TO_BATCH_ND. With apart, a MAXIMUM that changes nothing hides them.
func (test dilationTest) net(apart bool) *net {
	n := newNet(test.kind, test.shape...)
	label := func(i int32) int32 { return n.quantize(i, -7, 0.5) } // Floats ignore it.
	phases := label(n.op("SPACE_TO_BATCH_ND", 0, nil, label(0), n.ints(test.block...), n.ints(test.pads...)))
	var results []int32
	for _, weights := range [][]int8{{1, -2, 3}, {0, 1, -1}} {
		rows := 2*len(test.block) - 1
		w := n.quantize(n.constant(9, slices.Repeat(weights, rows), 1, int32(rows), 3, 1), 0, 1)
		if test.weights == 0 {
			w = n.op("DEQUANTIZE", 0, nil, w)
		}
		x := phases
		if len(test.block) == 1 {
			x = label(n.op("EXPAND_DIMS", 0, nil, x, n.ints(-3)))
		}
		x = label(n.op("CONV_2D", 1, record{0: int8(1), 1: int32(1), 2: int32(1)}, x, w))
		if len(test.block) == 1 {
			x = label(n.op("RESHAPE", 0, nil, x, n.ints(test.block[0], -1, 1)))
		}
		if apart {
			x = label(n.op("MAXIMUM", 0, nil, x, x))
		}
		results = append(results, label(n.op("BATCH_TO_SPACE_ND", 0, nil, x, n.ints(test.block...), n.ints(test.crops...))))
	}
	label(n.op("CONCATENATION", 0, nil, results...))
	return n
}

func opsOf(g *graph.Graph) (names []string) {
	for _, l := range g.Layers {
		names = append(names, l.Op)
	}
	return names
}

func TestDilation(t *testing.T) {
	for name, test := range dilationTests {
		t.Run(name, func(t *testing.T) {
			g := mustRead(t, test.net(false).file(), model.Options{})
			want, err := outputsOf(mustRead(t, test.net(true).file(), model.Options{}))
			if got, _ := outputsOf(g); err != nil || !slices.Equal(got, want) {
				t.Fatalf("got %v, but node by node %v, %v", got, want, err)
			}
			joined := slices.Equal(opsOf(g), []string{"CONV_2D", "CONV_2D", "CONCATENATION"})
			if joined != (test.dilation != nil) || joined && g.Layers[0].Name() != "BATCH_TO_SPACE_ND" {
				t.Fatalf("the layers are %v", g.Layers)
			}
			for _, n := range g.Layers[0].Nodes {
				op, is := n.Op.(*ops.Conv)
				if is && (!slices.Equal(op.Dilation, test.dilation) || !slices.Equal(op.Padding, test.padding)) {
					t.Errorf("the convolution has the dilation %v and the padding %v", op.Dilation, op.Padding)
				}
			}
		})
	}
}

func TestPartsOfADilationStayWhereTheyAreRead(t *testing.T) {
	n := dilationTests["2-D"].net(false)
	n.op("NEG", 0, nil, n.operators[2][2].([]int32)[0]) // the first CONV_2D's output
	g := mustRead(t, n.file(), model.Options{})
	want := []string{"SPACE_TO_BATCH_ND", "CONV_2D", "CONV_2D", "CONV_2D", "CONCATENATION", "NEG"}
	if got := opsOf(g); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	checkGraph(t, g)
}
