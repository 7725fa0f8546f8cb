package diagram

import "image"

// Cursor is a cell of the grid that has an ID.
type Cursor struct {
	Grid string
	At   image.Point
}

// Frame chooses one of a source's diagrams.
type Frame struct {
	Cursor
	// Unfinished leaves empty what an animation has yet to reach.
	Unfinished bool
	// Room is about how many cells with numbers fit across and down. A source that has
	// too many planes for it shows those around the cursor, and says so in a note.
	Room image.Point
	// Dots is the same room for heat maps. A dot is square, as wide as a letter and half as high.
	Dots image.Point
}

// Source draws one thing, such as a case in one view. Making it may take long, but its methods
// must be quick enough for a key press, whatever the size of the tensors.
type Source interface {
	// Start returns the cursor that best shows the idea.
	Start() Cursor
	// Draw takes any cursor, and moves one that does not exist to the nearest that does.
	Draw(f Frame) Diagram
	// Steps returns how many steps an animation has, and Step the cursor of one.
	Steps() int
	Step(i int) Cursor
}

// Staged is a source whose steps fall into runs of equal length, such as one for each filter.
// An animation that leaves out steps still shows one of each run.
type Staged interface{ Stages() int }
