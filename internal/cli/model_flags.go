package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/internal/format/feed"
	"github.com/opexplorer/opexplorer/ops"
)

// modelFlags would be left unused by a case file. So would --input-shape, which release 1 lets pass.
var modelFlags = []string{"input", "mean", "std", "map", "out", "all", "layers", "layer"}

// refuseFlags fails if one of some flags was given. The reason follows the flag's name.
func refuseFlags(cmd *cobra.Command, reason string, names ...string) error {
	if i := slices.IndexFunc(names, cmd.Flags().Changed); i >= 0 {
		return fmt.Errorf("--%s %s", names[i], reason)
	}
	return nil
}

// addSources adds the flags that give a model its inputs.
func (a *app) addSources(cmd *cobra.Command) *feed.Sources {
	s := &feed.Sources{Remark: func(remark string) { a.remark(remark) }}
	flags := cmd.Flags()
	flags.StringArrayVar(&s.Texts, "input", nil,
		"of a model: its input, a `TENSOR` or a picture; NAME=TENSOR for each of several, or an .npz keyed by name")
	flags.Float32SliceVar(&s.Mean, "mean", nil, "of a model: `NUMBERS` to subtract from --input, one or one a channel")
	flags.Float32SliceVar(&s.Std, "std", nil, "of a model: `NUMBERS` to divide --input by, after --mean")
	flags.Lookup("mean").DefValue, flags.Lookup("std").DefValue = "", "" // Help would say (default []).
	return s
}

// inputShapes is the flag that fixes a model's dynamic dimensions.
type inputShapes map[string]ops.Shape

func addInputShapes(cmd *cobra.Command) inputShapes {
	shapes := inputShapes{}
	cmd.Flags().Var(shapes, "input-shape",
		"the shape of a model's input, as in 1x3x224x224, or NAME=SHAPE for each of several")
	return shapes
}

func (s inputShapes) Set(text string) error {
	at := strings.LastIndex(text, "=")
	shape, err := param.Ints(text[at+1:])
	if err != nil {
		return err
	}
	if _, err := (&ops.Elemwise{}).Output(ops.Spec{Shape: shape}); err != nil || len(shape) == 0 {
		return fmt.Errorf("%s must be 1 to 8 positive lengths whose product a tensor can have", words.Quote(text[at+1:]))
	}
	s[text[:max(at, 0)]] = shape
	return nil
}

func (inputShapes) String() string { return "" }

func (inputShapes) Type() string { return "SHAPE" }

// byteCount is a flag such as 500MB or 8GiB.
type byteCount int64

func (b *byteCount) Set(text string) error {
	n, err := humanize.ParseBytes(text)
	if err != nil || n < 1 || n > math.MaxInt64 {
		return fmt.Errorf("%s must be a positive size, such as 500MB or 8GiB", words.Quote(text))
	}
	*b = byteCount(n)
	return nil
}

func (*byteCount) String() string { return "" }

func (*byteCount) Type() string { return "SIZE" }
