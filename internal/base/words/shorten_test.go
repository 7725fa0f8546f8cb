package words

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestShortNamesKeepWhatTellsLayersApart(t *testing.T) {
	for _, c := range []struct{ names, want []string }{
		{[]string{"net/a", "net/b"}, []string{"net/a", "net/b"}},
		{
			[]string{"net/re_lu/Relu6;net/conv2d/BiasAdd;net/conv2d/Conv2D", "net/add/Add", "Identity"},
			[]string{"re_lu/Relu6", "add/Add", "Identity"},
		},
		{
			[]string{"/features/0/Conv_output_0", "/features/1/Relu_output_0", "/fc/Gemm_output_0"},
			[]string{"0/Conv", "1/Relu", "fc/Gemm"},
		},
		{
			[]string{"inverted_residual_1_project", "inverted_residual_2_project"},
			[]string{"invert..al_1_project", "invert..al_2_project"},
		},
	} {
		short := Shorten(c.names, 20)
		for i, name := range c.names {
			if short[name] != c.want[i] {
				t.Errorf("%s became %s, want %s", name, short[name], c.want[i])
			}
		}
	}
}

func TestShortNamesAreDistinctAndFit(t *testing.T) {
	names := []string{"same", "same~1", "same;a", "same;b", ";", ";;", "\x1b[2J", strings.Repeat("層", 40)}
	for i := range 120 {
		names = append(names, fmt.Sprint(strings.Repeat("x", 50), i, strings.Repeat("y", 50)))
	}
	var seen []string
	for name, short := range Shorten(names, 20) {
		if short == "" || ansi.StringWidth(short) > 20 || slices.Contains(seen, short) || strings.Contains(short, "\x1b") {
			t.Errorf("%q became %q", name, short)
		}
		seen = append(seen, short)
	}
}
