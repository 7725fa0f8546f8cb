// Package dump reads the tensors that somebody saved while running a network: an .npz or .safetensors file,
// a folder of .npy or raw files, or one such file. It keeps their order, and reads elements only on request.
package dump

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/format/tensorio"
	"github.com/opexplorer/opexplorer/ops"
)

// Dump is a list of tensors, no two of one name.
type Dump struct {
	Tensors []*Tensor
	// Lone says that it is a file of one tensor, which stands for a final output.
	Lone bool
	// Notes tell what was passed over.
	Notes []string

	file *os.File
}

// Tensor is a tensor that has not been read yet.
type Tensor struct {
	Name string
	ops.Spec
	// Stored is "float16" or "bfloat16" if the file has that type, which is widened to float32.
	Stored string
	// Raw says that the file tells neither type nor shape. The Spec is then that of a list of bytes; see Decode.
	Raw bool
	// Err, unless it is nil, says why it cannot be read although nothing is damaged, as with strings.
	Err error

	read func() (ops.AnyTensor, error)
}

// InMemory returns a tensor that is already there.
func InMemory(name string, t ops.AnyTensor) *Tensor {
	return &Tensor{Name: name, Spec: t.Spec(), read: func() (ops.AnyTensor, error) { return t, nil }}
}

// Read returns the elements, which nobody may change. Several goroutines may call it at once.
func (t *Tensor) Read() (ops.AnyTensor, error) {
	if t.Err != nil {
		return nil, t.Err
	}
	return t.read()
}

// Open lists the tensors at a path. It refuses a dump with any damage, which might otherwise pass
// for a layer that is left out. Its errors name the path.
func Open(path string, limits limit.Limits) (*Dump, error) {
	d, err := open(path, limits)
	return d, files.Named(path, err)
}

// Close ends the reading.
func (d *Dump) Close() error {
	if d.file == nil {
		return nil
	}
	return d.file.Close()
}

func open(path string, limits limit.Limits) (*Dump, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return openFolder(path, limits)
	case !info.Mode().IsRegular():
		return nil, errors.New("is neither a regular file nor a folder")
	case isTensorFile(path):
		t, err := openTensorFile(path, limits)
		return &Dump{Tensors: []*Tensor{t}, Lone: true}, err
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	tensors, err := list(io.NewSectionReader(f, 0, info.Size()), files.Extension(path), limits)
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return &Dump{Tensors: tensors, file: f}, nil
}

// list tells a file's format by its first bytes, or else by its name.
func list(source *io.SectionReader, extension string, limits limit.Limits) ([]*Tensor, error) {
	start := make([]byte, lengthBytes+1)
	_, _ = source.ReadAt(start, 0) // A short file has zeros here.
	switch {
	case bytes.HasPrefix(start, []byte("PK\x03\x04")), extension == ".npz":
		return listArchive(source, limits)
	case start[lengthBytes] == '{', extension == ".safetensors":
		return listSafetensors(source, limits)
	}
	return nil, errors.New("is no dump; give an .npz or .safetensors file, a folder of .npy or .bin files, " +
		"one such file for the final output, or another model")
}

func listArchive(source *io.SectionReader, limits limit.Limits) (tensors []*Tensor, err error) {
	archive, err := tensorio.OpenArchive(source, source.Size(), limits)
	if err == nil {
		err = archive.Check()
	}
	if err != nil {
		return nil, err
	}
	for _, name := range archive.Names {
		header, err := archive.Header(name)
		t := described(name, header, func() (ops.AnyTensor, error) { return archive.Read(name + ".npy") })
		if err != nil {
			t.Err = fmt.Errorf("%s %w", words.Quote(name), err)
		}
		tensors = append(tensors, t)
	}
	return tensors, nil
}

func described(name string, header tensorio.Header, read func() (ops.AnyTensor, error)) *Tensor {
	t := &Tensor{Name: name, Spec: header.Spec, read: read}
	if header.Half {
		t.Stored = Float16.Stored
	}
	return t
}
