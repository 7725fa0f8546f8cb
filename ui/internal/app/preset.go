package app

import (
	"fmt"

	"github.com/opexplorer/opexplorer/internal/teach/preset"
)

// openPreset opens a preset, from which @ goes on to the others in turn.
func (m *Model) openPreset(index int) {
	names := preset.Names()
	m.nextPreset = (index + 1) % len(names)
	c, err := preset.Case(names[index])
	if err != nil {
		m.Refuse(err.Error())
		return
	}
	text := fmt.Sprintf("Preset %d of %d (@ next): %s", index+1, len(names), c.Note)
	m.open(c, m.config.Fast, notice{text: text})
}
