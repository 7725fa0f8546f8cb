package lesson

import (
	"io"
	"os"
	"regexp"

	"github.com/opexplorer/opexplorer/internal/base/files"
)

var versionLine = regexp.MustCompile(`(?im)(^|\r)\s*version\s*:`)

// IsFile reports whether a path names a regular file that opens as a lesson does, be it valid or not.
func IsFile(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(files.Text(io.LimitReader(file, 4096)))
	return versionLine.Match(head)
}
