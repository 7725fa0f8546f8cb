package app

import (
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/figure"
	"github.com/opexplorer/opexplorer/ui/internal/view"
)

// askExport asks where to save what a view shows now, and draws it there as a figure.
func (m *Model) askExport(v view.Pictured) {
	picture, err := v.Picture()
	if err != nil {
		m.Refuse(err.Error())
		return
	}
	m.askPath("export as", picture.Name+".png", ".png .svg: this frame; .gif: every step", func(path string) {
		path = expandHome(path)
		if !figure.Is(path) {
			m.Refuse(words.Quote(path) + " must end in .png, .svg or .gif")
			return
		}
		ctx := m.ctx
		var omissions []string
		draw := func() error {
			source, cursor, err := picture.Open(ctx)
			if err == nil {
				omissions, err = figure.Save(ctx, path, source, figure.Options{Cursor: &cursor})
			}
			return err
		}
		m.write("the figure as ", []string{path}, draw, func() {
			m.notice.text = strings.Join(append([]string{m.notice.text}, omissions...), "; ")
		})
	})
}
