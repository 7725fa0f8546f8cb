package lesson

import (
	"io"
	"regexp"

	"github.com/opexplorer/opexplorer/internal/base/files"
)

var versionLine = regexp.MustCompile(`(?im)(^|\r)\s*version\s*:`)

// IsFile reports whether a path names a regular file that opens as a lesson does, be it valid or not.
func IsFile(path string) bool {
	file, err := files.OpenRegular(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(files.Text(io.LimitReader(file, 4096)))
	return versionLine.Match(head)
}
