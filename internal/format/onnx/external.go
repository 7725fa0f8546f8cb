package onnx

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"strconv"

	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
)

// extent is the part of an external file that holds a tensor.
type extent struct {
	dir, location string
	offset, size  int64
	file          fs.FileInfo // as it was when the extent was found
}

// locate finds a tensor's data in a file that must lie inside dir, even through links.
func (t stored) locate(dir string) (*extent, error) {
	var p parser
	keys := map[string]string{}
	for e := range p.entries(t.message) {
		if e.number == tensorExternal {
			keys[string(p.last(e.bytes, pairKey).bytes)] = string(p.last(e.bytes, pairValue).bytes)
		}
	}
	location, size := keys["location"], int64(t.shape.Len())*int64(encodings[t.element].size)
	offset, err := strconv.ParseInt(cmp.Or(keys["offset"], "0"), 10, 64)
	if err != nil || offset < 0 {
		return nil, fmt.Errorf("external data offset %q must be a whole number, 0 or more", keys["offset"])
	}
	if length := keys["length"]; length != "" && length != strconv.FormatInt(size, 10) {
		return nil, fmt.Errorf("external data has length %q, but shape %v needs %d bytes", length, t.shape, size)
	}
	root, err := os.OpenRoot(cmp.Or(dir, "."))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	file, err := root.Stat(location)
	if err != nil {
		return nil, fmt.Errorf("external data %q must be a file inside the model's folder: %w", location, err)
	}
	if !file.Mode().IsRegular() || file.Size()-offset < size {
		return nil, fmt.Errorf("external data %q must be a regular file with %d bytes at offset %d",
			location, size, offset)
	}
	return &extent{root.Name(), location, offset, size, file}, nil
}

// read returns the bytes, unless the file has changed since they were located.
func (e *extent) read() ([]byte, error) {
	f, err := os.OpenInRoot(e.dir, e.location)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	raw := make([]byte, e.size)
	_, readErr := f.ReadAt(raw, e.offset)
	now, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if model.Changed(e.file, now) {
		return nil, fmt.Errorf("external data %q: %w", e.location, model.ErrChanged)
	}
	return raw, readErr
}

// loader returns the function that decodes a tensor. For a snapshot it settles
// now what external data gives: its bytes while there is room for them, and
// otherwise the state of its file.
func (r *reader) loader(t stored) func() (ops.AnyTensor, error) {
	limits := r.options.Limits
	if !t.external || !r.options.Snapshot || limits.CheckShape(t.shape) != nil {
		return func() (ops.AnyTensor, error) { return t.decode(r.dir, limits) }
	}
	e, err := t.locate(r.dir)
	if err == nil && e.size > r.room {
		return func() (ops.AnyTensor, error) { return t.decodeFrom(e.read, limits) }
	}
	var raw []byte
	if err == nil {
		r.room -= e.size
		raw, err = e.read()
	}
	return func() (ops.AnyTensor, error) {
		return t.decodeFrom(func() ([]byte, error) { return raw, err }, limits)
	}
}
