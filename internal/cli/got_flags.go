package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/format/tensorio"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
)

// gotFlags name somebody else's output, and the precision that it was computed in.
type gotFlags struct{ source, precision string }

// modelGot ends the help of --got, where a command takes a model too.
const modelGot = "; of a model: a dump, or another model"

// add gives the flags to a command that takes cases and to its operators, but
// not to its other subcommands.
func (g *gotFlags) add(cmd *cobra.Command) {
	cmd.Flags().Func("got", "the output to compare with ref, a `TENSOR` (default the case's own got)", g.setSource)
	cmd.Flags().StringVar(&g.precision, "precision", "",
		"the arithmetic that gave --got: "+strings.Join(compare.Precisions, ", ")+" (default full)")
	_ = cmd.RegisterFlagCompletionFunc("precision",
		cobra.FixedCompletions(compare.Precisions, cobra.ShellCompDirectiveNoFileComp))
	for _, sub := range cmd.Commands() {
		if isOperator(sub) {
			g.add(sub)
		}
	}
}

// setSource refuses what would leave a --got unused.
func (g *gotFlags) setSource(source string) error {
	switch {
	case source == "":
		return errors.New("it is empty; give a file or values")
	case g.source != "":
		return fmt.Errorf("it is already %q, and one output is compared at a time", g.source)
	}
	g.source = source
	return nil
}

// attach sets a valid case's Got from --got, if that was given, and reads it as the case's output.
// It returns the remarks on the file.
func (g gotFlags) attach(c *ops.Case, limits limit.Limits) (remarks []string, err error) {
	if g.source != "" {
		remark := func(text string) { remarks = append(remarks, text) }
		hint := catalog.Hint{Name: "got", Layout: catalog.LayoutOf(*c), Remark: remark}.About("--got")
		if c.Got, err = tensorio.Load(g.source, hint, limits); err != nil {
			return remarks, fmt.Errorf("--got: %w", err)
		}
	}
	if c.Got != nil {
		c.Got = catalog.AsOutput(*c, c.Got)
	}
	return remarks, nil
}
