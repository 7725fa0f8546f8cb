package view

import (
	"context"

	"github.com/opexplorer/opexplorer/internal/teach/diagram"
)

// Pictured is a View that the export key can save as a figure.
type Pictured interface {
	// Picture returns what is on screen now, or why it cannot be saved.
	Picture() (Picture, error)
}

// Picture is a figure that is yet to be drawn.
type Picture struct {
	Name string // for the file, without an extension
	// Open runs off the event loop, so neither it nor its source may touch the view.
	Open func(ctx context.Context) (diagram.Source, diagram.Cursor, error)
}

// Drawn returns the picture of a source that is at hand.
func Drawn(name string, source diagram.Source, at diagram.Cursor) Picture {
	return Picture{name, func(context.Context) (diagram.Source, diagram.Cursor, error) { return source, at, nil }}
}
