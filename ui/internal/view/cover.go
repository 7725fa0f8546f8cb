package view

import (
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
)

// cover is a picture that takes the place of a whole board, until its key is pressed again.
type cover struct {
	draw         func(c canvas.Canvas, focused bool)
	introduction string
}

// coverKey binds the key that puts a cover on and takes it off.
func (b *board) coverKey(key, short, help string, picture cover) keys.Binding {
	if b.cover != nil {
		return keys.Action("back", "back to the grids", func() { b.cover = nil }, key, "esc")
	}
	return keys.Action(short, help, func() {
		b.cover, b.focus = &picture, &b.output
		b.refresh()
	}, key)
}
