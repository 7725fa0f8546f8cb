package app

import (
	"math/rand/v2"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

func TestOneKeyTurnsACaseRoundAndBack(t *testing.T) {
	u := sit(t, Config{}).types("ctrl+g").sees("grad input", "[backward]", "∂input[0,0,")
	u.types("r").sees("grad kernel", "∂kernel[0,0,").types("s").sees("stride 3x3", "∂kernel[0,0,")
	u.types("ctrl+g").sees("[window]", "stride 3x3", "Output").types("u").sees("[backward]", "∂kernel[0,0,")
}

func TestTheGradientStartsOnTheSelectedWeight(t *testing.T) {
	sit(t, Config{}).types("tab tab home right ctrl+g").sees("∂kernel[0,0,0,1] = 2·1 + 6·1 + 0·2")
}

func TestCodesDoNotTurn(t *testing.T) {
	sit(t, Config{}).types("t t ctrl+g").sees("grad needs floats, and input is uint8", "[window]")
}

func TestRandomGradientsOpen(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for _, operator := range catalog.All() {
		opened := 0
		for try := 0; operator.Gradient() != nil && opened < 3; try++ {
			if try == 50 {
				t.Fatalf("only %d gradients of %s were valid", opened, operator.Name)
			}
			draft := operator.Gradient().Draft()
			draft.Limits.Work = 5000
			for i := range draft.Settings() {
				if p := draft.Settings()[i]; !p.Idle && p.Draw != nil {
					_ = p.Set(p.Draw(r)) // A value that is refused leaves the default.
				}
			}
			draft.Repair()
			if c, err := draft.Case(catalog.Readable); err == nil {
				opened++
				u := sit(t, Config{Cases: []ops.Case{c}}).sees(operator.Name, "The gradient of")
				u.types("end ] > shift+tab end e esc V end tab end tab end tab ; ctrl+g").draw()
			}
		}
	}
}
