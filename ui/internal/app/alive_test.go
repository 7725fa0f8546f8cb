package app

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/opexplorer/opexplorer/internal/judge/pairing"
	"github.com/opexplorer/opexplorer/internal/teach/alive"
)

func running(tb testing.TB, model, dump string, inputs ...string) Config {
	tb.Helper()
	r := pairing.Request{Model: model, Got: dump}
	r.Input.Texts = inputs
	n, err := alive.Open(tb.Context(), r)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = n.Close() })
	return Config{Alive: n}
}

func examplePort(t *testing.T) Config {
	t.Helper()
	return running(t, "../../../examples/port/model.onnx", "../../../examples/port/dump.npz")
}

func TestTheBuiltinNetworkRunsFromThePalette(t *testing.T) {
	u := sit(t, Config{}).finds("edgenet").sees("[Network]", "edges (Conv)", "4 maps")
	u.types("tab home right right right right right right right down down down down down down down down down")
	u.types("down down down down down down down down down down down")
	u.sees("[0,0,20,7] = 465", "rows 19-21, columns 6-8") // The wall is 225, and the sky beside it 68, 70 and 72.
	u.types("enter").sees("[Conv]", "y[0,0,20,7]", "465", "on its real input")
	u.types("esc } ]").sees("strength (Abs)", "[0,1,20,7]")
	u.finds("softmax").types("esc").sees("[Network]").types("0").sees("[Other]")
}

func TestOneKeyChangesEveryPadding(t *testing.T) {
	u := sit(t, running(t, alive.Builtin, "")).types("m").sees("zero padding", "reflect padding", "difference", "17%")
	u.types("V V tab home").sees("reflect padding − zero padding", "[0,0,0,0] = -62")
	u.types("m").sees("edge padding − zero padding").types("enter").sees("pad_mode edge")
	u.types("esc M M").sees("4 maps")

	path := filepath.Join(t.TempDir(), "padding.svg")
	u.types("m ctrl+e").pastes(path).types("enter").sees("Saved")
	if figure, _ := os.ReadFile(path); !strings.Contains(string(figure), "reflect padding") {
		t.Errorf("the figure is %.200s", figure)
	}
}

func TestAPortLandsOnItsFirstWrongLayer(t *testing.T) {
	u := sit(t, examplePort(t)).sees("conv2 (Conv)", "the port's maps", "✗ 1.8", "✗ padding_split")
	u.sees("Checked 7 of 7 layers")
	u.types("enter").sees("with the port's own data", "Got − Expected", "the padding is split")
	u.types("esc W").sees("leaky (LeakyRelu)", "✗ activation").types("V").sees("the port − the model")
	u.types("down enter").sees("with the port's own data").types("left").sees("got = fast = ref")
}

// No command has run when the keys come, and then they all do.
func TestKeysAnswerWhileANetworkComputes(t *testing.T) {
	u := sit(t, running(t, alive.Builtin, ""))
	var waiting []tea.Cmd
	for _, key := range presses("down m down m down") {
		if _, command := u.Update(key); command != nil {
			waiting = append(waiting, command)
		}
	}
	u.sees("▸corners", "computing…").settle(tea.BatchMsg(waiting))
	u.sees("edge padding", "corners: ")
}

func TestTheNetworkViewTakesAnyKeysAtAnySize(t *testing.T) {
	r, keys := rand.New(rand.NewPCG(1, 2)), presses("up down left right tab home end pgdown m M V W [ ] { } J K")
	signals := running(t, "../../../internal/cli/testdata/exports/conv1d.tflite", "", "1x32x4")
	for _, config := range []Config{examplePort(t), signals} {
		u := sit(t, config)
		for range 12 {
			u.resized(40+r.IntN(120), 12+r.IntN(40))
			for range 10 {
				u.settle(keys[r.IntN(len(keys))])
				u.sees("layers")
			}
		}
	}
}

// BenchmarkNextLayer goes down the layers of the model that OPEXPLORER_NETWORK names, from the first
// visit of each, which computes it, and back up. An iteration has a key and a frame for every layer.
func BenchmarkNextLayer(b *testing.B) {
	path := os.Getenv("OPEXPLORER_NETWORK")
	if path == "" {
		b.Skip("OPEXPLORER_NETWORK is not set")
	}
	for name, start := range map[string]string{"maps": "", "padding": "m", "difference": "mVV"} {
		b.Run(name, func(b *testing.B) {
			var total, slowest time.Duration
			moves := 0
			for b.Loop() {
				config := running(b, path, "", "sample")
				m, layers := shown(b, config, 200, 60), len(config.Alive.Levels)
				for _, key := range presses(start) {
					m.settle(key)
				}
				for _, key := range presses(strings.Repeat("]", layers-2) + strings.Repeat("[", layers-2)) {
					began := time.Now()
					m.settle(key)
					m.View()
					total, slowest, moves = total+time.Since(began), max(slowest, time.Since(began)), moves+1
				}
			}
			b.ReportMetric(total.Seconds()*1e3/float64(moves), "ms/move")
			b.ReportMetric(slowest.Seconds()*1e3, "slowest-ms")
		})
	}
}
