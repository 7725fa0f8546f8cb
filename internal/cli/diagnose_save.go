package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/ops"
)

// failuresFolder is where failing cases are saved, unless --out names another.
const failuresFolder = "opexplorer-failures"

// mostSaved bounds the elements of a saved case, each of which takes a dozen bytes of text.
const mostSaved = 1 << 25

var unsafeInFileName = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// saveCase writes a case into a folder, under a name made of the case's. It replaces no file: if the
// name is taken by other content, it adds a number.
func saveCase(c ops.Case, folder string) (path string, err error) {
	elements := 0
	for _, t := range append([]ops.AnyTensor{c.Got}, c.Inputs...) {
		if t != nil {
			elements += t.Spec().Shape.Len()
		}
	}
	if elements > mostSaved {
		return "", fmt.Errorf("it has %s, and at most %s are saved",
			words.Plural(elements, "value"), words.Count(mostSaved))
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return "", files.Named(folder, err)
	}
	stem := cmp.Or(strings.Trim(unsafeInFileName.ReplaceAllString(c.Name, "-"), "-"), "layer")
	stem = filepath.Join(folder, stem[:min(len(stem), 100)])
	content := append(casefile.Encode(c), '\n')
	for number := 1; ; number++ {
		path = stem + ".json"
		if number > 1 {
			path = fmt.Sprintf("%s-%d.json", stem, number)
		}
		switch err := writeNew(path, content); {
		case !errors.Is(err, fs.ErrExist):
			return path, err
		case holds(path, content):
			return path, nil
		}
	}
}

// writeNew claims a name that nothing has, and then fills the file.
func writeNew(path string, content []byte) error {
	claim, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return files.Named(path, err)
	}
	if err := errors.Join(claim.Close(), files.WriteBytes(path, content)); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

func holds(path string, content []byte) bool {
	info, err := os.Stat(path)
	if err != nil || info.Size() != int64(len(content)) {
		return false
	}
	old, err := os.ReadFile(path)
	return err == nil && bytes.Equal(old, content)
}
