package app

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/charmbracelet/colorprofile"

	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
	"github.com/opexplorer/opexplorer/ops"
)

var update = flag.Bool("update", false, "rewrite the golden screens")

// kernelNames follow the verdict, and change as kernels are tuned.
var kernelNames = regexp.MustCompile(` +generic/.*`)

func TestGoldenScreens(t *testing.T) {
	scripts := map[string]string{
		"conv": "ll", "conv_uint8": "ll tt", "depthwise": "2 ]] m", "mask": "3", "mask_conv": "3 o",
		"pad": "4", "pad_packed": "4 y cccc [", "broadcast": "5 lj", "verify": "9", "help": "?",
		"pool": "6 l", "pool_average": "6 a ll", "transposed": "7", "transposed_stamp": "7 tab l",
		"channels": "2 # jj", "channels_grouped": "ccc fff g # j", "pin": "4 * m", "pin_shapes": "* s", "pad_modes": "4 V l",
		"field": "8", "field_gridding": "8 t", "field_checkerboard": "8 tt", "field_uses": "8 m", "field_padding": "8 mmm",
		"field_vgg16": "8 tttt [[[[[[", "field_model": "j", "field_help": "8 ?", "got": "",
		"picture": "@ jjjjjjjj llllllll", "causal": "@@@ lllll", "palette": "ctrl+p chan down", "generic": "l",
		"view_channels": "cc f V ] l", "view_matrix": "VV l", "view_sparse": "VVV", "view_stamps": "7 VVVV",
	}
	for name, script := range scripts {
		for _, size := range [][2]int{{80, 24}, {200, 60}} {
			config := Config{Verifier: &scriptedVerifier{}}
			if name == "got" {
				config.Cases = []ops.Case{shiftedConv(t)}
			}
			if name == "generic" {
				config.Cases = []ops.Case{catalogtest.Example(t, "softmax")}
			}
			if name == "picture" {
				config.Terminal.Colors = colorprofile.ASCII // Half blocks differ only in colour.
			}
			if name == "field_model" {
				config.Network = smallModel(t)
			}
			u := sit(t, config)
			u.Snapshot(size[0], size[1])
			got := kernelNames.ReplaceAllString(u.types(script).draw().String(), "") + "\n"
			path := filepath.Join("testdata", fmt.Sprintf("%s_%dx%d.txt", name, size[0], size[1]))
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if want, err := os.ReadFile(path); err != nil || string(want) != got {
				t.Errorf("%s differs (%v); -update accepts this screen:\n%s", path, err, got)
			}
		}
	}
}
