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
	n, choice := v.net.Network, fieldmap.Choice{Mode: v.mode, Level: v.origin, Cell: v.cell, Painted: maps.Clone(v.painted)}
	if v.mode != field.Trace {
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
