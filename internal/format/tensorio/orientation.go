package tensorio

import (
	"image"
	"io"

	"github.com/bep/imagemeta"
)

// orientation leads from a pixel as it is shown to where it is stored: first
// the axes are swapped, and then the stored ones are reversed.
type orientation struct{ transposed, reverseX, reverseY bool }

// orientations has the values of the EXIF tag. 1, or any unknown one, is upright.
var orientations = map[uint16]orientation{
	2: {reverseX: true},
	3: {reverseX: true, reverseY: true},
	4: {reverseY: true},
	5: {transposed: true},
	6: {transposed: true, reverseY: true},
	7: {transposed: true, reverseX: true, reverseY: true},
	8: {transposed: true, reverseX: true},
}

// orientationOf reads the tag of a "png" or a "jpeg".
func orientationOf(r io.ReadSeeker, format string) (o orientation) {
	// A viewer shows a picture whose EXIF data is damaged as it is stored.
	_, _ = imagemeta.Decode(imagemeta.Options{
		R:           r,
		ImageFormat: map[string]imagemeta.ImageFormat{"png": imagemeta.PNG, "jpeg": imagemeta.JPEG}[format],
		Sources:     imagemeta.EXIF,
		HandleTag: func(tag imagemeta.TagInfo) error {
			if value, ok := tag.Value.(uint16); ok && tag.Tag == "Orientation" {
				o = orientations[value]
				return imagemeta.ErrStopWalking
			}
			return nil
		},
	})
	return o
}

func (o orientation) stored(x, y int, bounds image.Rectangle) (int, int) {
	if o.transposed {
		x, y = y, x
	}
	if o.reverseX {
		x = bounds.Dx() - 1 - x
	}
	if o.reverseY {
		y = bounds.Dy() - 1 - y
	}
	return bounds.Min.X + x, bounds.Min.Y + y
}
