package cli

import (
	"bytes"
	"image"
	"image/gif"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestExportWritesWhatItsNameSays(t *testing.T) {
	for _, want := range []string{"png", "gif"} {
		path := filepath.Join(t.TempDir(), "figure."+want)
		expect(t, "export max_pool2d --width 480 --at 1,1 -o "+path, "", 0, "")
		file, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		m, format, err := image.Decode(file)
		if closeErr := file.Close(); err != nil || closeErr != nil || format != want || m.Bounds().Dx() != 480 {
			t.Errorf("%s: format %q, errors %v, %v", want, format, err, closeErr)
		}
	}
}

func TestExportRefusesAndWritesNothing(t *testing.T) {
	dir := t.TempDir()
	to := " -o " + filepath.Join(dir, "figure.gif")
	for flags, want := range map[string]string{
		"":                       "-o is missing",
		to + ".jpg":              "must end in .gif, .svg or .png",
		"--width 0" + to:         "--width 0 must be",
		"--delay 1ms" + to:       "--delay 1ms must be",
		"--at 99,0" + to:         "99",
		"--input-channel 1" + to: "reads 1 channel",
	} {
		expect(t, "export conv2d "+flags, "", 2, want)
	}
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("left %v, error %v", left, err)
	}
}

func TestExportChoosesWhatToDraw(t *testing.T) {
	path := filepath.Join(t.TempDir(), "figure.svg")
	const layer = "conv2d --input 1x3x5x5 --kernel 2x3x3x3 --stride 2 --padding 1"
	for args, want := range map[string]string{
		layer:                        ">filter 1<",
		layer + " --input-channel 2": "from channel 2",
		layer + " --view window":     "from 2 other channels",
		"conv2d --input 1x16x9x9 --kernel 2x16x3x3": "from 15 other channels",
		"dequantize --input 2x3 --dtype int8 --input-scale 0.25 --input-zero-point 3": ">input scale 0.25   ·   " +
			"input zero point 3   ·   int8",
		"conv2d --input 4x4 --kernel 2x2 --padding 1 --view matrix --dtype int8 --input-scale 0.5 " +
			"--kernel-scale 0.1 --output-scale 0.25": ">9</tspan>",
		"10 --step 2":                      "layer 3",
		"../../api/v1/lesson.txt --step 1": ">output 4×4<",
	} {
		expect(t, "export "+args+" -o "+path, "", 0, "")
		if svg, err := os.ReadFile(path); err != nil || !strings.Contains(string(svg), want) {
			t.Errorf("%s: no %q, error %v", args, want, err)
		}
	}
	expect(t, "export ../../api/v1/lesson.txt -o "+path, "", 2, "choose one to draw with --step")
	expect(t, "export softmax --view channels -o "+path, "", 2, "can be drawn as: window")
	expect(t, "export conv2d --view windows -o "+path, "", 2, "can be drawn as: window, channels")
}

func TestAGIFReachesEveryFilterOrSaysThatItDoesNot(t *testing.T) {
	path := filepath.Join(t.TempDir(), "figure.gif")
	expect(t, "export conv2d --input 1x2x3x3 --kernel 9x2x3x3 --width 400 -o "+path, "", 0, "")
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if movie, err := gif.DecodeAll(bytes.NewReader(file)); err != nil || len(movie.Image) != 9 {
		t.Errorf("no frame for each of the 9 filters, error %v", err)
	}
	expect(t, "export conv2d --input 1x1x3x3 --kernel 99x1x3x3 --width 400 -o "+path, "", 0, "one of 99 filters")
}
