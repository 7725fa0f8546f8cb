package tensorio

import (
	"archive/zip"
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
)

// zipOfTypes has a member of eight bytes for each of NumPy's descriptions of a type.
func zipOfTypes(t *testing.T, method uint16, types ...string) []byte {
	t.Helper()
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for i, descr := range types {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: fmt.Sprintf("layer%d.npy", i), Method: method})
		if err != nil {
			t.Fatal(err)
		}
		header := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': (2,), }\n", descr)
		fmt.Fprintf(member, "\x93NUMPY\x01\x00%c\x00%s%08d", len(header), header, i)
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return content.Bytes()
}

// checkedArrays spells the arrays of an archive that passes Check.
func checkedArrays(content []byte) (text string, err error) {
	a, err := OpenArchive(bytes.NewReader(content), int64(len(content)), limit.Limits{})
	if err != nil {
		return "", err
	}
	for _, name := range a.Names {
		tensor, unreadable := a.Read(name)
		text += fmt.Sprintln(name, tensor, unreadable)
	}
	return text, a.Check()
}

func TestAFlippedBitInAnArchiveIsFoundOrHarmless(t *testing.T) {
	for _, method := range []uint16{zip.Store, zip.Deflate} {
		whole := zipOfTypes(t, method, "'<f4'", "'<i4'")
		want, err := checkedArrays(whole)
		if err != nil {
			t.Fatal(err)
		}
		for bit := range 8 * len(whole) {
			flipped := slices.Clone(whole)
			flipped[bit/8] ^= 1 << (bit % 8)
			if got, err := checkedArrays(flipped); err == nil && got != want {
				t.Fatalf("method %d, bit %d: got\n%swant\n%s", method, bit, got, want)
			}
		}
	}
}

func TestAnArrayOfAForeignTypeIsNoDamage(t *testing.T) {
	if _, err := checkedArrays(zipOfTypes(t, zip.Store, "'<U1'", "'|O'", "'|S4'", "[('a', '<f4')]")); err != nil {
		t.Error(err)
	}
}
