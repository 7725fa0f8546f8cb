package model

import (
	"errors"
	"io/fs"
)

// SnapshotBytes is the most that Options.Snapshot holds in memory of a model's
// file, and again of its external weights.
const SnapshotBytes = 1 << 30

// ErrChanged refuses weights that were left on disk, and have been written over.
var ErrChanged = errors.New("the file has changed since it was opened; open the model again")

// Changed reports whether a file was written between two looks at it.
func Changed(before, after fs.FileInfo) bool {
	return before.Size() != after.Size() || !before.ModTime().Equal(after.ModTime())
}
