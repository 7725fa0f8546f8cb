package verify

import (
	"fmt"
	"strings"

	"github.com/opexplorer/opexplorer/internal/catalog"
	"github.com/opexplorer/opexplorer/internal/words"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// Failure is a property that does not hold, with its shrunk case.
type Failure struct {
	Property, Message string
	Number            int // of the case that first failed
	Shrinks           int
	Case              ops.Case // with Expect, and with Got unless there was no output
	Options           fast.Options
}

func (f *Failure) String() string {
	var settings []string
	for _, p := range catalog.Open(f.Case).Settings() {
		if !p.Idle {
			settings = append(settings, p.Name+"="+p.Get())
		}
	}
	return fmt.Sprintf("%s fails on case %d: %s\n  shrunk in %s to %s %s",
		f.Property, f.Number, f.Message, words.Plural(f.Shrinks, "step"), f.Case.Op.Name(), strings.Join(settings, " "))
}
