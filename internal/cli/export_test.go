package cli

import (
	"image"
	"os"
	"path/filepath"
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
