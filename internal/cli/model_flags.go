package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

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
