package field

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

// errPrintout is in every error of a printout.
var errPrintout = errors.New("the printout")

// hiddenPools says where forward is taken to pool, without the printout showing it.
type hiddenPools int

const (
	noPools   hiddenPools = iota
	afterEach             // convolution of the root
	afterLast
	onTheWayDown // of a U-Net: once for each upsampling, after the root's first modules
	beforeDense  // over the whole image
)

// guess is what a printout does not show.
type guess struct {
	size  ops.HW
	pools hiddenPools
}

// The sides that are tried for an input, in turn. Hidden pools fit too many sides to be tried with the rarer ones.
var (
	usualSides = []int{224, 32, 28}
	rarerSides = []int{64, 96, 128, 256, 227, 299, 384, 512}
)

// poolsInForward lists torchvision's classes that pool over the whole image without a module.
var poolsInForward = []string{"MobileNetV2", "MNASNet", "DenseNet", "ResNet"}

// parsePrintout makes a stack of what print(model) wrote. That has neither the input nor forward, so guesses
// are tried until every module gets the channels or features that it takes. The stack says what was assumed.
func parsePrintout(text string, shape ops.Shape) (Stack, error) {
	root, before, after, err := readModules(strings.ReplaceAll(text, "\u00a0", " "))
	if err != nil {
		return Stack{}, fmt.Errorf("%w: %w", errPrintout, err)
	}
	input, ignored, err := givenInput(before, shape)
	if err != nil {
		return Stack{}, fmt.Errorf("%w: %w", errPrintout, err)
	}
	channels, isImage := root.takes()
	if !isImage && input.Input == (ops.HW{}) {
		input.Input = ops.HW{1, 1}
	} else if !isImage {
		channels = max(channels/input.Input[0]/input.Input[1], 1)
	}
	var failure error
	for _, g := range root.guesses(input.Input) {
		t, err := translate(root, g, cmp.Or(input.Channels, channels))
		if err == nil {
			if input.Input == (ops.HW{}) {
				t.Assumed = slices.Insert(t.Assumed, 0, fmt.Sprintf("The input is taken to be %vx%d; "+
					"give another with --input-shape, or write its size before the printout.", g.size, t.Channels))
			}
			if other := strings.TrimSpace(ignored + " " + after); other != "" {
				t.Assumed = append(t.Assumed, "The text around the printout is left out: "+words.Quote(other)+".")
			}
			for i, sentence := range t.Assumed {
				t.Assumed[i] = words.Plain(sentence)
			}
			return t.Stack, nil
		}
		failure = cmp.Or(failure, err)
		if !errors.Is(err, errMisfit) {
			failure = err
			break
		}
	}
	advice := "write the network as a stack, or export it to ONNX"
	if errors.Is(failure, errMisfit) && input.Input == (ops.HW{}) {
		advice = "give the size with --input-shape, " + advice
	}
	return Stack{}, fmt.Errorf("%w: %w; %s", errPrintout, failure, advice)
}

// IsSize reports whether a text is only the size of an input, such as 28x28.
func IsSize(text string) bool {
	list := split(text)
	return len(list) == 1 && isNumeric(list[0])
}

// givenInput returns the input that a shape or the text before a printout gives, and the rest of that text.
// Whatever is not given is zero.
func givenInput(before string, shape ops.Shape) (input Stack, rest string, err error) {
	if IsSize(before) {
		word := split(before)[0]
		input, err = parseInput(word)
		if strings.Count(word, "x") < 2 {
			input.Channels = 0
		}
		before = ""
	}
	switch n := len(shape); {
	case shape == nil:
	case n < 2 || n > 4:
		err = fmt.Errorf("the input's shape %v must be like 1x3x224x224, 3x224x224 or 224x224", shape)
	default:
		input = Stack{Input: ops.HW(shape[n-2:])}
		if n > 2 {
			input.Channels = shape[n-3]
		}
		err = checkImage("input", input.Input, cmp.Or(input.Channels, 1))
	}
	return input, before, err
}

// takes returns the channels of the first module that says, or its features if it takes no image.
func (m *module) takes() (channels int, isImage bool) {
	for _, leaf := range m.leaves() {
		switch l, takes, err := leaf.layer(); {
		case err != nil:
		case takes > 0:
			return takes, l.Op != dense && leaf.class != "BatchNorm1d"
		case l.Op.Has("bias"): // It is lazy, and later modules take what it gives.
			return 3, true
		}
	}
	return 3, true
}

// guesses lists them for a root, the likeliest first. A size that is not zero is known.
func (m *module) guesses(size ops.HW) (all []guess) {
	try := func(sides []int, pools ...hiddenPools) {
		for _, p := range pools {
			for _, side := range sides {
				if g := (guess{cmp.Or(size, ops.HW{side, side}), p}); !slices.Contains(all, g) {
					all = append(all, g)
				}
			}
		}
	}
	if first, _, err := m.leaves()[0].layer(); err == nil && first.Op == ConvTranspose && first.Stride[0] == 1 {
		try([]int{1}, noPools) // A generator starts from one vector.
	}
	switch {
	case m.class == "Sequential": // It hides nothing.
		try(slices.Concat(usualSides, rarerSides, dims.Span(1, 512)), noPools)
	case slices.Contains(poolsInForward, m.class):
		try(usualSides, beforeDense)
	default:
		try(usualSides, noPools, afterEach, afterLast, onTheWayDown)
		try(rarerSides, noPools)
		try(usualSides, beforeDense)
	}
	return all
}
