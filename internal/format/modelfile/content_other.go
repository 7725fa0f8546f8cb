//go:build !unix

package modelfile

import (
	"io"
	"os"
)

func contentOf(f *os.File, size int) ([]byte, error) {
	content := make([]byte, size)
	_, err := io.ReadFull(f, content)
	return content, err
}
