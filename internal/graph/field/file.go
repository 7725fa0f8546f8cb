package field

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/jsonobject"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	fileVersion   = 1
	mostFileBytes = 1 << 20
)

type stackFile struct {
	Version  int      `json:"version"`
	Name     string   `json:"name,omitempty"`
	Input    []int    `json:"input"`
	Channels int      `json:"channels"`
	Layers   []string `json:"layers"`
}

// ReadFile reads a stack file.
func ReadFile(path string) (Stack, error) {
	s, err := readFile(path)
	return s, files.Named(path, err)
}

// IsFile reports whether a path names a regular file that holds a stack.
func IsFile(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	_, err := readFile(path)
	return err == nil
}

func readFile(path string) (Stack, error) {
	file, err := os.Open(path)
	if err != nil {
		return Stack{}, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, mostFileBytes+1))
	if err != nil {
		return Stack{}, err
	}
	if len(text) > mostFileBytes {
		return Stack{}, fmt.Errorf("a stack file has at most %s", words.Plural(mostFileBytes, "byte"))
	}
	return decode(text)
}

func decode(text []byte) (Stack, error) {
	o, err := jsonobject.Parse(text)
	if err != nil {
		return Stack{}, err
	}
	f := stackFile{Version: fileVersion, Channels: 1}
	if err := o.Get("version", &f.Version, "a whole number"); err != nil {
		return Stack{}, err
	}
	if f.Version != fileVersion {
		return Stack{}, fmt.Errorf("version %d is not supported; this program reads version %d", f.Version, fileVersion)
	}
	if err := cmp.Or(
		o.OnlyKeys([]string{"version", "name", "input", "channels", "layers"}),
		o.Get("name", &f.Name, "a string"),
		jsonobject.OneOrList(o, "input", &f.Input, "a whole number or [rows, columns]"),
		o.Get("channels", &f.Channels, "a whole number"),
		o.Get("layers", &f.Layers, `a list of strings such as "conv3 s2 same"`),
	); err != nil {
		return Stack{}, err
	}
	switch {
	case f.Layers == nil:
		return Stack{}, errors.New(`a stack file needs the key "layers"`)
	case len(f.Input) < 1 || len(f.Input) > 2:
		return Stack{}, fmt.Errorf("input has %s; it must be one number or [rows, columns]",
			words.Plural(len(f.Input), "number"))
	}
	s := Stack{Name: words.Plain(f.Name), Input: ops.HW{f.Input[0], f.Input[len(f.Input)-1]}, Channels: f.Channels}
	for i, line := range f.Layers {
		layers, err := parseLayers(split(line))
		if err != nil {
			return Stack{}, fmt.Errorf("layers[%d]: %w", i, err)
		}
		s.Layers = append(s.Layers, layers...)
		if len(s.Layers) > MostLayers {
			return Stack{}, errTooLong
		}
	}
	return s, checkImage("input", s.Input, s.Channels)
}

// WriteFile saves a stack, even one whose layers do not fit their inputs. It
// refuses one that ReadFile could not read.
func WriteFile(path string, s Stack) error {
	f := stackFile{fileVersion, s.Name, s.Input[:], cmp.Or(s.Channels, 1), make([]string, len(s.Layers))}
	for i, layer := range s.Layers {
		f.Layers[i] = layer.String()
	}
	text, err := json.MarshalIndent(f, "", "  ")
	if err == nil {
		_, err = decode(text)
	}
	if err != nil {
		return files.Named(path, err)
	}
	return files.WriteBytes(path, append(words.PlainJSON(text), '\n'))
}
