package app

import (
	"context"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
	"github.com/opexplorer/opexplorer/internal/judge/verify"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// scriptedVerifier returns one failure, if it has one, and fixed counts.
type scriptedVerifier struct {
	failure *verify.Failure
	calls   int
}

func (v *scriptedVerifier) Next(context.Context) (f *verify.Failure) {
	f, v.failure = v.failure, nil
	v.calls++
	return f
}

func (*scriptedVerifier) Stats() verify.Stats {
	return verify.Stats{
		Cases: 4210,
		Properties: []verify.Count{
			{Name: "conv2d equals ref", Help: "on every instruction set", Cases: 4000}, {Name: "linearity", Cases: 210},
		},
		Kernels: []verify.Count{{Name: "avx2/conv", Cases: 3100}, {Name: "avx2/pad"}},
	}
}

func TestSettingsChangeAndUndo(t *testing.T) {
	u := sit(t, Config{}).types("S").sees("stride 1x1", "Output 1x1x6x6", "⌊(6 + 1 + 1 − 3) / 1⌋ + 1 = 6")
	u.types("u").sees("stride 2x2").types("U").sees("stride 1x1").types("U").sees("Nothing to redo")
	u.types("= 1x3 enter").sees("Output 1x1x6x2", "W = ⌊(6 + 0 + 0 − 3) / 3⌋ + 1 = 2")
}

func TestImpossibleSettingKeepsTheLast(t *testing.T) {
	u := sit(t, Config{}).types("g").sees("groups 1", "2 must divide the 1 input channels")
	u.types("ccc fff gg").sees("groups 4", "Skipped groups 3", "3 must divide the 4 input channels")
	u.types("= many enter").sees("groups 4", `"many" is not a whole number`)
}

func TestEverySettingIsReachable(t *testing.T) {
	u := sit(t, Config{}).types("tt shift+tab")
	for range u.tab.settings.params {
		p := u.types("right").tab.settings.params[u.tab.settings.chosen]
		u.sees("▸" + p.Name + " " + p.Get())
	}
}

func TestTypedCells(t *testing.T) {
	original := catalogtest.Example(t, "conv2d")
	u := sit(t, Config{Cases: []ops.Case{original}}).types("e").sees("input[0,0,0,0] = 0")
	u.types("100 enter").sees("y[0,0] += 100·1").types("shift+tab").sees("= 86").types("tab")
	if got := original.Inputs[0].Float(0); got != 0 {
		t.Errorf("the caller's tensor changed to %v", got)
	}
	u.types("tt e 256 enter").sees("does not fit uint8", "(103−3)·1")
	u.types("end e").sees("this cell is padding")
}

func TestChannelBatchAndPlay(t *testing.T) {
	u := sitAt(t, catalogtest.Example(t, "conv2d", "layout=nhwc", "channels=3", "filters=2", "batch=2"))
	u.types("] > }").sees("y[1,0,0,1]", "channel 1 of 3", "filter 1")
	u.types("space").sees("y[1,0,1,1]", "space pause")
	turn := u.playTurn
	u.settle(event(func() { u.play(turn) }))
	u.sees("y[1,0,2,1]").types("space").settle(event(func() { u.play(turn) }))
	u.sees("y[1,0,2,1]", "space play")
}

func TestPaintingAMask(t *testing.T) {
	sit(t, Config{}).types("3").sees("21 of 49 positions").types("x").sees("27 of 49 positions", "45% of the work saved")
	sit(t, Config{Cases: []ops.Case{catalogtest.Example(t, "mask_conv")}}).sees("3[Mask]", "of the work saved")
}

func TestFusedOperandsSwap(t *testing.T) {
	c := catalogtest.Example(t, "elemwise", "mode=fma3", "a_shape=3x1", "b_shape=2x3x4")
	sit(t, Config{Cases: []ops.Case{c}}).sees("a and b swap places", "(2,3,4):(0,1,0)")
}

func TestCasesOpenInTheirViews(t *testing.T) {
	u := sit(t, Config{Cases: []ops.Case{catalogtest.Example(t, "pad"), catalogtest.Example(t, "depthwise_conv2d")}})
	u.sees("4[Pad]", "case 1 of 2", "copies input[2,2] = 11").types(".").sees("2[Depthwise]", "case 2 of 2")
}

func TestLargeCaseAnswersKeysAndDropsStaleResults(t *testing.T) {
	u := sit(t, Config{Cases: []ops.Case{catalogtest.Example(t, "conv2d", "size=200", "stride=1")}})
	// next runs one command, and returns those that follow without running them.
	next := func(command tea.Cmd) tea.Cmd {
		_, following := u.Update(command())
		return following
	}
	_, edit := u.Update(presses("z")[0])
	held := next(edit)
	u.sees("computing…", "size 201x201").types("KKKKKKKKK l").sees("y[0,0,0,1]")
	u.types("z end").settle(held())
	u.sees("size 202x202", "y[0,0,201,201]", "fast = ref")
}

func TestFailureOpensOnTheWorstCell(t *testing.T) {
	c := catalogtest.Example(t, "conv2d")
	var err error
	if c.Expect, err = ref.Run(c.Op, c.Inputs...); err != nil {
		t.Fatal(err)
	}
	c.Got = c.Expect.Clone()
	c.Got.SetFloat(5, 27)
	failure := &verify.Failure{Property: "conv2d equals ref", Message: "1 of 9 cells differ", Shrinks: 7, Case: c}
	shown := []string{"1 failed", "y[0,0,1,2]", "expected 26, got 27", "Shrunk in 7 steps"}
	sit(t, Config{Verifier: &scriptedVerifier{failure: failure}}).sees(shown...)

	verifier := &scriptedVerifier{}
	u := sit(t, Config{Verifier: verifier}).types("4 m v").sees("paused at 4,210")
	verifier.failure, verifier.calls, u.watch.running = failure, 0, false
	u.settle(event(u.verify))
	if verifier.calls > 0 {
		t.Error("the verifier ran while paused")
	}
	u.types("v").sees("4[Pad]", "press !").types("!").sees(shown...)
}
