package onnx

import (
	"cmp"
	"fmt"
	"os"
	"strconv"

	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
)

// source returns the bytes of external data.
type source func() ([]byte, error)

// locate finds a tensor's data in a file that must lie inside dir, even through links.
// The source reads it, unless the file has changed by then.
func (t stored) locate(dir string) (source, error) {
	if dir == model.NoFolder {
		return nil, model.ErrNoFolder
	}
	var p parser
	keys := map[string]string{}
	for e := range p.entries(t.message) {
		if e.number == tensorExternal {
			keys[string(p.last(e.bytes, pairKey).bytes)] = string(p.last(e.bytes, pairValue).bytes)
		}
	}
	location, size := keys["location"], t.bytes()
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
	if !file.Mode().IsRegular() {
		return nil, fmt.Errorf("external data %q must be a regular file", location)
	}
	if file.Size()-offset < size {
		return nil, fmt.Errorf("external data %q is truncated: it has %d bytes, but must hold %d bytes at offset %d",
			location, file.Size(), size, offset)
	}
	return func() ([]byte, error) {
		f, err := os.OpenInRoot(root.Name(), location)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		raw := make([]byte, size)
		_, err = f.ReadAt(raw, offset)
		now, statErr := f.Stat()
		if statErr == nil && model.Changed(file, now) {
			return nil, fmt.Errorf("external data %q: %w", location, model.ErrChanged)
		}
		return raw, cmp.Or(statErr, err)
	}, nil
}

func (t stored) bytes() int64 {
	return (int64(t.shape.Len())*int64(encodings[t.element].bits) + 7) / 8
}

// loader returns the function that decodes a tensor. For a snapshot it settles
// now what external data gives: its bytes while there is room for them, and
// otherwise the state of its file.
func (r *reader) loader(t stored) func() (ops.AnyTensor, error) {
	dir, limits := r.dir, r.options.Limits
	if !t.external || !r.options.Snapshot || limits.CheckShape(t.shape) != nil {
		return func() (ops.AnyTensor, error) { return t.decode(dir, limits) }
	}
	read, err := t.locate(dir)
	if err != nil {
		read = func() ([]byte, error) { return nil, err }
	} else if t.bytes() <= r.room {
		r.room -= t.bytes()
		raw, err := read()
		read = func() ([]byte, error) { return raw, err }
	}
	return func() (ops.AnyTensor, error) { return t.decodeFrom(read, limits) }
}
