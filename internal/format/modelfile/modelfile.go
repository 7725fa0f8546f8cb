// Package modelfile opens a model of any known format.
package modelfile

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/format/onnx"
	"github.com/opexplorer/opexplorer/internal/format/tflite"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/model"
)

// Is reports whether a path has the extension of a model.
func Is(path string) bool {
	extension := files.Extension(path)
	return extension == ".onnx" || extension == ".tflite" || extension == ".lite"
}

// Open reads a model's graph. Its weights are decoded only when they are asked for.
// Its errors name the file.
func Open(path string, options model.Options) (*graph.Graph, error) {
	g, err := open(path, options)
	if err != nil {
		return nil, files.Named(path, err)
	}
	return g, nil
}

// Read reads a model that is in memory, and tells its format from the bytes. They must not
// change while the graph is in use. Weights that are in other files cannot be loaded.
func Read(content []byte, options model.Options) (*graph.Graph, error) {
	if len(content) == 0 {
		return nil, errors.New("the model is empty")
	}
	return read(filepath.Join(model.NoFolder, ".onnx"), content, options)
}

func open(path string, options model.Options) (*graph.Graph, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("is not a regular file")
	case info.Size() == 0:
		return nil, errors.New("is empty")
	}
	if !options.Snapshot || info.Size() > model.SnapshotBytes {
		return readMapped(f, info, options)
	}
	content, err := copyOf(f, int(info.Size()))
	if err != nil {
		return nil, err
	}
	return read(path, content, options)
}

func copyOf(f *os.File, size int) ([]byte, error) {
	content := make([]byte, size)
	_, err := io.ReadFull(f, content)
	return content, err
}

func read(path string, content []byte, options model.Options) (g *graph.Graph, err error) {
	// A TFLite file says so in its second four bytes; an ONNX file has no mark.
	marked := bytes.HasPrefix(content[min(4, len(content)):], []byte("TFL3"))
	if marked || !strings.EqualFold(filepath.Ext(path), ".onnx") {
		g, err = tflite.Read(content, options)
	} else {
		g, err = onnx.Read(content, filepath.Dir(path), options)
	}
	if err == nil {
		err = options.CheckNames(g)
	}
	if err != nil {
		return nil, err
	}
	return g, nil
}
