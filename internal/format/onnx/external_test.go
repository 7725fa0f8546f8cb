package onnx

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/graph/model"
)

func TestASnapshotOutlivesItsExternalData(t *testing.T) {
	dir := t.TempDir()
	for _, later := range [][]byte{nil, floatBytes(9, 5, 5)} {
		write(t, filepath.Join(dir, "weights"), floatBytes(9, 2, -1))
		g := read(t, external("weights"), dir, model.Options{Snapshot: true})
		write(t, filepath.Join(dir, "weights"), later)
		wantOutput(t, g, 0, 1)
	}
}

func TestAModelWithoutAFolderHasNoExternalData(t *testing.T) {
	_, err := run(read(t, external("weights"), model.NoFolder, model.Options{}), limit.Limits{})
	if !errors.Is(err, model.ErrNoFolder) {
		t.Errorf("got %v", err)
	}
}

func TestExternalDataLeftOnDiskIsRefusedOnceItChanges(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "weights"), floatBytes(9, 2, -1))
	var p parser
	weights := p.stored(tensorProto("w", 1, taps, unpacked(14, 1),
		nested(13, texts(1, "location"), texts(2, "weights"))))
	load := (&reader{dir: dir, options: model.Options{Snapshot: true}, room: 0}).loader(weights)
	if _, err := load(); err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(dir, "weights"), floatBytes(5, 5))
	if _, err := load(); !errors.Is(err, model.ErrChanged) {
		t.Errorf("got %v", err)
	}
}
