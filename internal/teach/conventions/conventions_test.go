package conventions

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
)

func TestNotesFollowTheSettings(t *testing.T) {
	for _, test := range []struct{ op, with, edge, note string }{
		{"max_pool2d", "window=3 padding=2", "padding=1", "half of its window"},
		{"max_pool2d", "size=5 window=2 stride=2 padding=valid ceil_mode=true", "size=6", "partial window"},
		{"avg_pool2d", "window=3 padding=1 count_include_pad=false", "count_include_pad=true", "PyTorch counts padding"},
		{"conv2d", "stride=2", "size=7", "windows sit earlier"},
		{"conv2d", "stride=2", "stride=1", "refuses padding='same'"},
		{"conv2d", "dilation=2", "padding=2", "refuses SAME"},
		{"conv2d", "kernel_size=1 stride=3", "size=5", "can shift"},
		{"conv2d", "padding=[[1,0],[1,1]]", "padding=1", "one pad for both"},
		{"conv2d", "pad_mode=reflect padding=6", "padding=5", "Reflecting past"},
		{"pad", "shape=3 pad_mode=wrap padding=4", "padding=3", "Wrapping"},
		{"pad", "shape=3 pad_mode=symmetric padding=4", "padding=3", "longer than its axis"},
		{"pad", "shape=5 padding=-1", "padding=0", "negative pads"},
		{"conv2d", "dtype=uint8 output_scale=2 rounding=single", "rounding=float", "rndnu"},
		{"avg_pool2d", "size=4 window=3 stride=2 padding=1 ceil_mode=true count_include_pad=true", "size=5", "opset 18"},
		{"avg_pool2d", "window=3 stride=1 padding=1x0 count_include_pad=true", "padding=1", "From opset 19"},
		{"max_pool2d", "window=2 padding=same dilation=2", "dilation=1", "as if undilated"},
		{"max_pool2d", "size=6 window=1 stride=3 padding=same", "size=5", "can shift"},
		{"conv2d", "size=6 kernel_size=1x2 stride=2x1", "kernel_size=2", "XNNPACK can go wrong"},
		{"pad", "shape=3 pad_mode=reflect padding=3", "padding=2", "TFLite, MNN go wrong"},
		{"pad", "shape=5 pad_mode=reflect padding=-1", "pad_mode=constant", "MIRROR_PAD crops"},
		{"pad", "shape=5 pad_mode=reflect padding=[[4,-1]]", "padding=[[3,-1]]", "cells that are cropped"},
		{"conv_transpose2d", "kernel_size=3 stride=2 padding=same_upper", "stride=4", "TensorFlow's SAME gives this too"},
		{"conv_transpose2d", "kernel_size=3 stride=2 padding=same_lower", "padding=same_upper", "but shifted"},
		{"conv_transpose2d", "stride=2 dilation=3 output_padding=2", "output_padding=1", "below the stride"},
		{"conv_transpose2d", "kernel_size=2 padding=same_upper stride=3", "stride=2", "SAME output is shorter"},
	} {
		for settings, want := range map[string]bool{test.with: true, test.with + " " + test.edge: false} {
			c := catalogtest.Example(t, test.op, strings.Fields(settings)...)
			if notes := strings.Join(Notes(c), "\n"); strings.Contains(notes, test.note) != want {
				t.Errorf("%s %s: want %q to be there: %v; got\n%s", test.op, settings, test.note, want, notes)
			}
		}
	}
}

func TestEveryNoteFitsALine(t *testing.T) {
	for _, r := range rules {
		if n := utf8.RuneCountInString(r.note); n > 78 {
			t.Errorf("%q takes %d columns", r.note, n)
		}
	}
}
