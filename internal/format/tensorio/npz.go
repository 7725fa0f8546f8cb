package tensorio

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

// Archive is a .npz file: a zip of .npy files, each read only when asked for.
type Archive struct {
	Names []string // of the arrays, in the file's order

	members []*zip.File
	files   []*zip.File // the members, and whatever else the zip holds
	source  io.ReaderAt
	size    int64
	limits  limit.Limits
}

// OpenArchive reads the list of arrays.
func OpenArchive(r io.ReaderAt, size int64, limits limit.Limits) (*Archive, error) {
	z, err := zip.NewReader(r, size)
	if err != nil {
		return nil, fmt.Errorf("is cut short, or no .npz archive: %w", err)
	}
	a := &Archive{files: z.File, source: r, size: size, limits: limits}
	for _, member := range z.File {
		if name, ok := strings.CutSuffix(member.Name, ".npy"); ok {
			a.Names, a.members = append(a.Names, name), append(a.members, member)
		}
	}
	if len(a.Names) == 0 {
		return nil, fmt.Errorf("is a zip archive with no .npy array among its %s; save arrays with numpy.savez",
			words.Plural(len(z.File), "file"))
	}
	return a, nil
}

// Read returns one array.
func (a *Archive) Read(name string) (ops.AnyTensor, error) {
	i := slices.Index(a.Names, strings.TrimSuffix(name, ".npy"))
	if i < 0 {
		return nil, fmt.Errorf("has no array %s; %s", words.Quote(name), words.Suggest(name, a.someNames()))
	}
	member := a.members[i]
	if err := a.checkInflation(member); err != nil {
		return nil, err
	}
	r, err := member.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	t, err := readNPY(r, int64(min(member.UncompressedSize64, math.MaxInt64)), a.limits)
	if err != nil {
		return nil, err
	}
	// The checksum is tested on reaching the end.
	if _, err := io.Copy(io.Discard, r); err != nil {
		return nil, fmt.Errorf("is damaged: %w", err)
	}
	return t, nil
}

func (a *Archive) checkInflation(member *zip.File) error {
	return a.limits.CheckInflation(min(member.CompressedSize64, uint64(a.size)), member.UncompressedSize64)
}

// Check reads the whole archive, and names the first member that is damaged.
// An array of a type that Read refuses is no damage.
func (a *Archive) Check() error {
	seen := map[string]bool{}
	for _, member := range a.files {
		name := words.Quote(member.Name)
		if seen[member.Name] {
			return fmt.Errorf("has two members named %s; save each array once", name)
		}
		seen[member.Name] = true
		if err := a.checkInflation(member); err != nil {
			return fmt.Errorf("its member %s %w", name, err)
		}
		if err := a.checkMember(member); err != nil {
			return fmt.Errorf("is damaged in its member %s: %w; save or copy it again", name, err)
		}
	}
	return nil
}

func (a *Archive) checkMember(member *zip.File) error {
	if err := a.checkName(member); err != nil {
		return err
	}
	r, err := member.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	var text bytes.Buffer
	h, badHeader := readNPYHeader(io.TeeReader(r, &text))
	// The checksum is tested on reaching the end.
	rest, err := io.Copy(io.Discard, r)
	if err != nil || !strings.HasSuffix(member.Name, ".npy") {
		return err
	}
	// NumPy describes records by a list; any other type that we lack has a code and no width.
	foreign := bytes.Contains(text.Bytes(), []byte("'descr': [")) || h.code != "" && h.width == 0
	switch {
	case foreign:
	case badHeader != nil:
		return fmt.Errorf("it %w", badHeader)
	case int64(h.spec.Shape.Len()) > rest/int64(h.width):
		return fmt.Errorf("its shape is %v, but it holds only %s", h.spec.Shape, words.Plural(rest, "byte"))
	}
	return nil
}

// checkName compares a member's name in the zip's directory, which no checksum
// covers, with the copy in the header before its data:
//
//	0 "PK\3\4" … 26 length of the name, 28 of the extra fields, 30 name, extra fields, data
func (a *Archive) checkName(member *zip.File) error {
	const lengthAt, nameAt = 26, 30
	data, err := member.DataOffset()
	if err != nil {
		return err
	}
	before := make([]byte, min(data, int64(nameAt+len(member.Name))+math.MaxUint16))
	if _, err := a.source.ReadAt(before, data-int64(len(before))); err != nil {
		return err
	}
	start := bytes.LastIndex(before[:len(before)-lengthAt], []byte("PK\x03\x04"))
	header := before[max(start, 0):]
	length := int(binary.LittleEndian.Uint16(header[lengthAt:]))
	if length != len(member.Name) || !bytes.HasPrefix(header[nameAt:], []byte(member.Name)) {
		return errors.New("its own header gives it another name")
	}
	return nil
}

func (a *Archive) someNames() []string { return a.Names[:min(len(a.Names), 20)] }

// readNPZ needs no member's name if there is only one, or one named as the input is.
func readNPZ(source *io.SectionReader, member string, hint Hint, limits limit.Limits) (ops.AnyTensor, error) {
	a, err := OpenArchive(source, source.Size(), limits)
	switch {
	case err != nil:
		return nil, err
	case member != "":
		return a.Read(member)
	case len(a.Names) == 1:
		return a.Read(a.Names[0])
	case slices.Contains(a.Names, hint.Name):
		return a.Read(hint.Name)
	}
	return nil, fmt.Errorf("holds %d arrays; name one, as in FILE.npz:%s (there are %s)",
		len(a.Names), a.Names[0], strings.Join(a.someNames(), ", "))
}

// Array is a member of an archive.
type Array struct {
	Name   string
	Tensor ops.AnyTensor
	Half   bool // it is stored as float16
}

// WriteArchive saves arrays as numpy.savez does.
func WriteArchive(path string, arrays []Array) error {
	return files.Write(path, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		for _, a := range arrays {
			write := writeNPY
			if a.Half {
				write = writeHalves
			}
			member, err := archive.CreateHeader(&zip.FileHeader{Name: a.Name + ".npy", Method: zip.Store})
			if err == nil {
				err = write(member, a.Tensor)
			}
			if err != nil {
				return err
			}
		}
		return archive.Close()
	})
}
