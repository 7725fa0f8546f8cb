package tensorio

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/png"
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
)

func TestPicturesOfEveryKind(t *testing.T) {
	const transparent = "left out the transparency"
	for _, r := range []reading{
		{"exif6.jpg", "4x2 [0 255 0 255 0 255 0 255]", ""},
		{"cmyk_red.jpg", "1x3x1x1 [255 0 0]", ""},
		{"grey_alpha.png", "1x2 [10 200]", transparent},
		{"grey16.png", "1x2 [1 65535]", ""},
		{"grey16_alpha.png", "1x2 [1 65535]", ""},
		{"palette_grey.png", "1x2 [9 200]", ""},
		{"palette.png", "1x3x1x2 [1 4 2 5 3 6]", ""},
		{"palette_clear.png", "1x3x1x2 [1 4 2 5 3 6]", transparent},
		{"rgba_opaque.png", "1x3x1x2 [1 4 2 5 3 6]", ""},
		{"rgba.png", "1x3x1x2 [1 4 2 5 3 6]", transparent},
	} {
		r.check(t, fromFolder("pictures"))
	}
}

// withEXIF returns a PNG of the rows 1 2 3 and 4 5 6, with an eXIf chunk after its header.
func withEXIF(t *testing.T, exif []byte) []byte {
	t.Helper()
	var file bytes.Buffer
	stored := &image.Gray{Pix: []byte{1, 2, 3, 4, 5, 6}, Stride: 3, Rect: image.Rect(0, 0, 3, 2)}
	if err := png.Encode(&file, stored); err != nil {
		t.Fatal(err)
	}
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(exif))), "eXIf"+string(exif)...)
	chunk = binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
	const headerEnd = 33
	return slices.Insert(file.Bytes(), headerEnd, chunk...)
}

func TestEveryOrientation(t *testing.T) {
	const upright = "2x3 [1 2 3 4 5 6]"
	for value, want := range []string{
		upright, upright, "2x3 [3 2 1 6 5 4]", "2x3 [6 5 4 3 2 1]", "2x3 [4 5 6 1 2 3]",
		"3x2 [1 4 2 5 3 6]", "3x2 [4 1 5 2 6 3]", "3x2 [6 3 5 2 4 1]", "3x2 [3 6 2 5 1 4]", upright,
	} {
		// A TIFF header, and a directory of one entry: tag 0x112 holds one 16-bit value.
		exif := []byte{'M', 'M', 0, 42, 0, 0, 0, 8, 0, 1, 0x01, 0x12, 0, 3, 0, 0, 0, 1, 0, byte(value), 0, 0, 0, 0, 0, 0}
		if got := describe(readBytes(withEXIF(t, exif), "", limit.Limits{})); got != want {
			t.Errorf("orientation %d: got %s, want %s", value, got, want)
		}
		if got := describe(readBytes(withEXIF(t, exif[:13]), "", limit.Limits{})); got != upright {
			t.Errorf("EXIF cut short: got %s", got)
		}
	}
}
