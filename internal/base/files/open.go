package files

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// Extension returns the end of a file's name from its last dot, in lower case.
func Extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// OpenRegular opens a file for reading, unless it is a folder, a device or a pipe.
// It looks before it opens, since opening a pipe waits for a writer.
func OpenRegular(path string) (*os.File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("is not a regular file")
	}
	return os.Open(path)
}
