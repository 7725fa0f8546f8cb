package app

import "testing"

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
