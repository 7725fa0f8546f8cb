package files

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text reads r as UTF-8. Windows tools save with a byte order mark, and some in UTF-16.
func Text(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// ReadText returns all the [Text] of r, or an error if that has more than some bytes.
func ReadText(r io.Reader, most int) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(Text(r), int64(most)+1))
	if len(text) > most {
		return nil, fmt.Errorf("is too long: a file of this kind has at most %d bytes", most)
	}
	return text, err
}

// LoadText is [ReadText] for the file at a path.
func LoadText(path string, most int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadText(file, most)
}
