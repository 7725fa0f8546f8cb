package tensorio

import (
	"fmt"
	"io"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

// Header describes an array whose elements have not been read.
type Header struct {
	ops.Spec
	Half bool // it is stored as float16
}

// ReadHeader describes the array in a .npy file of size bytes, and checks that all of it is there.
func ReadHeader(r io.Reader, size int64) (Header, error) {
	h, err := readWholeHeader(&io.LimitedReader{R: r, N: size})
	return Header{h.spec, h.code == "f2"}, err
}

// Header describes one array.
func (a *Archive) Header(name string) (Header, error) {
	i := slices.Index(a.Names, name)
	if i < 0 {
		return Header{}, fmt.Errorf("has no array %s", words.Quote(name))
	}
	r, err := a.members[i].Open()
	if err != nil {
		return Header{}, err
	}
	defer r.Close()
	return ReadHeader(r, a.members[i].FileInfo().Size())
}
