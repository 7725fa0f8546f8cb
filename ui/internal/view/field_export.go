package view

import (
	"context"
	"maps"

	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/fieldmap"
)

// Picture implements Pictured.
func (v *Field) Picture() (Picture, error) {
	n := v.net.Network
	choice := fieldmap.Choice{Mode: v.mode, Level: v.level, Cell: v.cell, Painted: maps.Clone(v.painted)}
	switch {
	case v.mode == field.Trace:
		choice.Level = v.origin
	case v.mode == field.Uses || v.level == 0:
		choice.Level = n.Deepest()
	}
	return Picture{field.Modes[v.mode], func(context.Context) (diagram.Source, diagram.Cursor, error) {
		source, err := fieldmap.New(n, choice)
		if err != nil {
			return nil, diagram.Cursor{}, err
		}
		return source, source.Start(), nil
	}}, v.err
}
