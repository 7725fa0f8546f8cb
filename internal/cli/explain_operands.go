package cli

import (
	"fmt"
	"io"

	"github.com/opexplorer/opexplorer/internal/base/broadcast"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// explainedOperand says how an elementwise operand repeats over the output.
type explainedOperand struct {
	Input     string          `json:"input"`
	Collapsed string          `json:"collapsed"`
	Class     string          `json:"class"`
	Offset    string          `json:"offset"`
	Image     *explainedImage `json:"image2d_pack4,omitempty"`
}

type explainedImage struct {
	RowAxes   int    `json:"row_axes"`
	Collapsed string `json:"collapsed"`
	Class     string `json:"class"`
}

func explainOperands(s *explain.Subject) (operands []explainedOperand) {
	if !s.Operator.Is(catalog.Elementwise) {
		return nil
	}
	for _, input := range s.Given {
		layout := broadcast.Stretch(input.Shape, s.Result.Shape)
		class := broadcast.Classify(layout.Collapse())
		o := explainedOperand{input.Name, layout.Collapse().String(), class.String(), class.Formula(), nil}
		if image, ok := layout.AsImage(); ok {
			o.Image = &explainedImage{image.RowAxes, image.Collapsed.String(), image.Class.String()}
		}
		operands = append(operands, o)
	}
	return operands
}

// printOperands writes tables, with tabs between the columns.
func printOperands(w io.Writer, operands []explainedOperand) {
	if len(operands) == 0 {
		return
	}
	fmt.Fprint(w, "\n  operand\tcollapsed\tclass\toffset at flat index i\n")
	for _, o := range operands {
		fmt.Fprintf(w, "  %s\t%s\t%s\t%s\n", o.Input, o.Collapsed, o.Class, o.Offset)
	}
	if operands[0].Image == nil {
		return
	}
	fmt.Fprintf(w, "\n  as Image2DPack4, with the row boundary after axis %d:\n", operands[0].Image.RowAxes-1)
	for _, o := range operands {
		fmt.Fprintf(w, "  %s\t%s\t%s\n", o.Input, o.Image.Collapsed, o.Image.Class)
	}
}
