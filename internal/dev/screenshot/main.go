// Screenshot turns a captured terminal screen into a picture:
//
//	tmux capture-pane -e -p | go run ./internal/dev/screenshot > screen.png
package main

import (
	"flag"
	"fmt"
	"image/png"
	"io"
	"os"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
)

func main() {
	light := flag.Bool("light", false, "draw dark text on a light background")
	flag.Parse()
	if err := run(*light); err != nil {
		fmt.Fprintln(os.Stderr, "screenshot:", err)
		os.Exit(1)
	}
}

func run(light bool) error {
	text, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	fg, bg := canvas.RGB(0xd8dee9), canvas.RGB(0x14161b)
	if light {
		fg, bg = canvas.RGB(0x20242c), canvas.RGB(0xffffff)
	}
	return png.Encode(os.Stdout, render(canvas.Parse(string(text)), fg, bg))
}
