package tensorio

import (
	"archive/zip"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/limit"
	"github.com/opexplorer/opexplorer/internal/words"
	"github.com/opexplorer/opexplorer/ops"
)

// Archive is a .npz file: a zip of .npy files, each read only when asked for.
type Archive struct {
	Names []string // of the arrays, in the file's order

	members []*zip.File
	size    int64
	limits  limit.Limits
}

// OpenArchive reads the list of arrays.
func OpenArchive(r io.ReaderAt, size int64, limits limit.Limits) (*Archive, error) {
	z, err := zip.NewReader(r, size)
	if err != nil {
		return nil, fmt.Errorf("is cut short, or no .npz archive: %w", err)
	}
	a := &Archive{size: size, limits: limits}
	for _, member := range z.File {
		if name, ok := strings.CutSuffix(member.Name, ".npy"); ok {
			a.Names, a.members = append(a.Names, name), append(a.members, member)
		}
	}
	if len(a.Names) == 0 {
		return nil, fmt.Errorf("is a zip archive with no .npy array among its %s; save arrays with numpy.savez", words.Plural(len(z.File), "file"))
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
	if err := a.limits.CheckInflation(min(member.CompressedSize64, uint64(a.size)), member.UncompressedSize64); err != nil {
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
	if _, err := io.CopyN(io.Discard, r, 1); err != nil && err != io.EOF { //nolint:errorlint // io.EOF is never wrapped
		return nil, fmt.Errorf("is damaged: %w", err)
	}
	return t, nil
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
	return nil, fmt.Errorf("holds %d arrays; name one, as in FILE.npz:%s (there are %s)", len(a.Names), a.Names[0], strings.Join(a.someNames(), ", "))
}
