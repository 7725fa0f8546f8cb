package field

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/jsonobject"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// Version 1 has up to mostVersion1 layers, all with a window. A stack that it can hold is saved in it.
	fileVersion   = 2
	mostVersion1  = 256
	mostFileBytes = 1 << 20
)

type stackFile struct {
	Version  int      `json:"version"`
	Name     string   `json:"name,omitempty"`
	Input    []int    `json:"input"`
	Channels int      `json:"channels"`
	Layers   []string `json:"layers"`
	Assumed  []string `json:"assumed,omitempty"`
}

var extension = regexp.MustCompile(`\.\pL\w*$`)

// IsPath tells the name of a file from a line or a printout.
func IsPath(text string) bool {
	if _, missing := os.Stat(text); IsPrintout(text) || missing != nil && !extension.MatchString(text) {
		return false
	}
	_, err := Parse(text)
	return err != nil
}

// IsLine reports whether a text is meant as a stack, right or wrong, and is not the name of a file.
func IsLine(text string) bool {
	list := split(text)
	return IsPrintout(text) || len(list) > 0 && (isNumeric(list[0]) || startsLayer(list[0])) && !IsPath(text)
}

// ParseFor is Parse with the shape of a printout's input, as rows and columns after any batch and channels.
// A nil shape is none.
func ParseFor(text string, shape ops.Shape) (Stack, error) {
	if IsPrintout(text) {
		return parsePrintout(text, shape)
	}
	if shape != nil {
		return Stack{}, errOwnInput
	}
	return Parse(text)
}

var errOwnInput = errors.New(
	"--input-shape is for models and printouts; start a stack with its size, as in '64x64x3 vgg16'")

// ReadFile is Read for a path.
func ReadFile(path string, shape ops.Shape) (Stack, error) {
	file, err := os.Open(path)
	if err != nil {
		return Stack{}, files.Named(path, err)
	}
	defer file.Close()
	s, err := Read(file, shape)
	return s, files.Named(path, err)
}

// IsFile reports whether a path names a regular file that holds a stack's line, or that is meant as a stack file
// or a printout, right or wrong.
func IsFile(path string) bool {
	file, err := files.OpenRegular(path)
	if err != nil {
		return false
	}
	defer file.Close()
	text, err := files.ReadText(file, mostFileBytes)
	if err != nil || isJSON(text) {
		return layersKey.Match(text)
	}
	_, err = Parse(string(text))
	return err == nil || errors.Is(err, errPrintout)
}

var layersKey = regexp.MustCompile(`"layers"\s*:`)

// isJSON reports whether a text is meant as JSON, even if a comment comes first.
func isJSON(text []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) || layersKey.Match(text)
}

// Read reads a stack file, or as text a printout or a stack's line. The shape is that of ParseFor.
func Read(r io.Reader, shape ops.Shape) (Stack, error) {
	text, err := files.ReadText(r, mostFileBytes)
	switch {
	case err != nil:
		return Stack{}, err
	case !isJSON(text):
		return ParseFor(string(text), shape)
	case shape != nil:
		return Stack{}, errOwnInput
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
	if f.Version < 1 || f.Version > fileVersion {
		return Stack{}, fmt.Errorf("version %d is not supported; this program reads versions 1 to %d", f.Version, fileVersion)
	}
	if err := cmp.Or(
		o.OnlyKeys([]string{"version", "name", "input", "channels", "layers", "assumed"}),
		o.Get("assumed", &f.Assumed, "a list of strings"),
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
	for _, sentence := range f.Assumed {
		s.Assumed = append(s.Assumed, words.Plain(sentence))
	}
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
	f := stackFile{1, s.Name, s.Input[:], cmp.Or(s.Channels, 1), make([]string, len(s.Layers)), s.Assumed}
	if len(s.Layers) > mostVersion1 || len(s.Assumed) > 0 {
		f.Version = fileVersion
	}
	for i, layer := range s.Layers {
		f.Layers[i] = layer.String()
		if !layer.isVersion1() {
			f.Version = fileVersion
		}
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
