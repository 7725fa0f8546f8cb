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

// NoFolder stands for the folder of a model that came as bytes. No path can begin with it.
const NoFolder = "\x00"

// ErrNoFolder refuses the external data of such a model.
var ErrNoFolder = errors.New(
	"its data is in another file, which a model read from bytes cannot reach; open it by its path")
