// Package tensorio reads single tensors as people have them, and writes them.
package tensorio

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/ops"
)

var beforeMember = regexp.MustCompile(`(?i)\.npz:`)

// splitMember separates "archive.npz:name".
func splitMember(text string) (path, member string) {
	if at := beforeMember.FindStringIndex(text); at != nil {
		return text[:at[1]-1], text[at[1]:]
	}
	return text, ""
}

// Exists reports whether a text names a file, or a member of one.
func Exists(text string) bool {
	path, _ := splitMember(text)
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// ReadFile reads the tensor in a file, whose content tells its format. Its
// errors and remarks name the file.
func ReadFile(path string, hint Hint, limits limit.Limits) (ops.AnyTensor, error) {
	return filled(readNamed(path, hint, limits))
}

// readNamed is ReadFile, except that it may give a [catalog.Unfilled].
func readNamed(path string, hint Hint, limits limit.Limits) (ops.AnyTensor, error) {
	t, err := readFile(path, hint.About(path), limits)
	return t, files.Named(path, err)
}

func readFile(text string, hint Hint, limits limit.Limits) (ops.AnyTensor, error) {
	path, member := splitMember(text)
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	source := io.NewSectionReader(f, 0, info.Size())
	if !info.Mode().IsRegular() {
		if source, err = readStream(f, limits); err != nil {
			return nil, err
		}
	}
	return read(source, filepath.Ext(path), member, hint, limits)
}

// format is a binary format, known by its first bytes.
type format struct {
	magic, extensions string
	read              func(source *io.SectionReader, member string, hint Hint, limits limit.Limits) (ops.AnyTensor, error)
}

var formats = []format{
	{npyMagic, ".npy", func(source *io.SectionReader, _ string, _ Hint, limits limit.Limits) (ops.AnyTensor, error) {
		return readNPY(bufio.NewReader(source), source.Size(), limits)
	}},
	{"PK\x03\x04", ".npz", readNPZ},
	{"\x89PNG", ".png", readPicture},
	{"\xff\xd8\xff", ".jpg.jpeg", readPicture},
}

var errBinary = errors.New("is neither text nor a .npy, .npz, PNG or JPEG file")

// formatOf returns the format of a file that starts with these bytes, or nil for text.
func formatOf(start []byte) (*format, error) {
	for i, f := range formats {
		if bytes.HasPrefix(start, []byte(f.magic)) {
			return &formats[i], nil
		}
	}
	if bytes.Contains(start, []byte{0, 0}) { // Text in UTF-16 has single NULs.
		return nil, errBinary
	}
	return nil, nil
}

const sniffLength = 512

// readStream reads a pipe or a device into memory, unless its start is no tensor's.
func readStream(r io.Reader, limits limit.Limits) (*io.SectionReader, error) {
	buffered := bufio.NewReader(io.LimitReader(r, int64(limits.MaxText())+1))
	start, _ := buffered.Peek(sniffLength) // ReadAll meets any error again.
	if _, err := formatOf(start); err != nil {
		return nil, err
	}
	content, err := io.ReadAll(buffered)
	return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))), err
}

func read(source *io.SectionReader, extension, member string, hint Hint, limits limit.Limits) (ops.AnyTensor, error) {
	start := make([]byte, sniffLength)
	n, _ := source.ReadAt(start, 0) // A short file has a short start.
	f, err := formatOf(start[:n])
	switch {
	case n == 0:
		return nil, errors.New("is empty")
	case err != nil:
		return nil, err
	case f != nil:
		return f.read(source, member, hint, limits)
	case source.Size() > int64(limits.MaxText()):
		return nil, fmt.Errorf("has more than the limit of %d bytes of text; raise it with --max-elements", limits.MaxText())
	}
	for _, f := range formats {
		if len(extension) > 3 && strings.Contains(f.extensions, strings.ToLower(extension)) {
			return nil, fmt.Errorf("is damaged, or no %s file: it does not start as one does", extension)
		}
	}
	text := make([]byte, source.Size())
	if _, err := io.ReadFull(source, text); err != nil {
		return nil, err
	}
	return ParseText(text, hint, limits)
}

// WriteFile saves a tensor in the format that the path's extension names. The
// layout says which of an image's axes holds a picture's colours.
func WriteFile(path string, t ops.AnyTensor, layout ops.Layout) error {
	write := map[string]func(io.Writer) error{
		".npy": func(w io.Writer) error { return writeNPY(w, t) },
		".csv": func(w io.Writer) error { return writeCSV(w, t, layout) },
		".png": func(w io.Writer) error { return writePNG(w, t, layout) },
		".json": func(w io.Writer) error {
			_, err := w.Write(append(AppendJSON(nil, t), '\n'))
			return err
		},
	}[files.Extension(path)]
	if write == nil {
		return fmt.Errorf("%s: the name must end in .npy, .csv, .json or .png", path)
	}
	return files.Write(path, write)
}
