package app

import (
	"fmt"

	"github.com/opexplorer/opexplorer/internal/teach/preset"
)

// nextPreset opens the presets in turn.
func (m *Model) nextPreset() {
	names := preset.Names()
	index := m.presetsOpened % len(names)
	m.presetsOpened++
	c, err := preset.Case(names[index])
	if err != nil {
		m.Refuse(err.Error())
		return
	}
	m.open(c, m.config.Fast, notice{text: fmt.Sprintf("Preset %d of %d (@ next): %s", index+1, len(names), c.Note)})
}
