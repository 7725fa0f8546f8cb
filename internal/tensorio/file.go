// Package tensorio reads and writes single tensors.
package tensorio

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/opexplorer/opexplorer/internal/files"
	"github.com/opexplorer/opexplorer/internal/limit"
	"github.com/opexplorer/opexplorer/ops"
)

// ReadFile reads the tensor in a file. Its errors name the file.
func ReadFile(path string, limits limit.Limits) (ops.AnyTensor, error) {
	t, err := readFile(path, limits)
	return t, files.Named(path, err)
}

func readFile(path string, limits limit.Limits) (ops.AnyTensor, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	return readNPY(bufio.NewReader(f), info.Size(), limits)
}

// WriteFile saves a tensor in the format that the path's extension names.
func WriteFile(path string, t ops.AnyTensor) error {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".npy":
		return files.Write(path, func(w io.Writer) error { return writeNPY(w, t) })
	case ".json":
		return files.WriteBytes(path, append(AppendJSON(nil, t), '\n'))
	}
	return fmt.Errorf("%s: the name must end in .npy or .json", path)
}
