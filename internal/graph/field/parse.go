package field

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

var opWords = map[string]Op{
	"conv": Conv, "conv2d": Conv,
	"dwconv": Depthwise, "dw": Depthwise, "depthwise": Depthwise, "depthwise_conv2d": Depthwise,
	"maxpool": MaxPool, "pool": MaxPool, "max_pool": MaxPool, "max_pool2d": MaxPool, "maxpool2d": MaxPool,
	"avgpool": AvgPool, "avg": AvgPool, "avg_pool": AvgPool, "avg_pool2d": AvgPool, "avgpool2d": AvgPool,
	"tconv": ConvTranspose, "deconv": ConvTranspose, "conv_transpose": ConvTranspose, "conv_transpose2d": ConvTranspose,
}

// settingWords gives the setting that each spelling stands for.
var settingWords = map[string]string{
	"k": "window", "kernel": "window", "kernel_size": "window", "window": "window",
	"s": "stride", "stride": "stride", "strides": "stride",
	"d": "dilation", "dilation": "dilation",
	"p": "padding", "pad": "padding", "padding": "padding",
	"f": "filters", "filters": "filters",
	"g": "groups", "groups": "groups",
	"op": "output_padding", "output_padding": "output_padding",
	"x": "repeat", "repeat": "repeat",
	"ceil": "ceil", "ceil_mode": "ceil",
}

var paddingWords = map[string]ops.AutoPad{
	"valid": ops.Explicit, "full": ops.Full,
	"same": ops.SameUpper, "same_upper": ops.SameUpper, "same_lower": ops.SameLower,
}

var (
	punctuation = strings.NewReplacer("->", " ", "→", " ", ",", " ", ";", " ", "|", " ", "(", " ", ")", " ",
		"×", "x", "*", "x")
	equals = regexp.MustCompile(`\s*=\s*`)
)

func split(text string) []string {
	return strings.Fields(equals.ReplaceAllString(punctuation.Replace(strings.ToLower(text)), "="))
}

// cut splits "s2" and "s=2" into a key and a value.
func cut(word string) (key, value string) {
	if key, value, found := strings.Cut(word, "="); found {
		return key, value
	}
	if i := strings.IndexAny(word, "-0123456789"); i >= 0 && opWords[word] == "" {
		return word[:i], word[i:]
	}
	return word, ""
}

func isNumeric(word string) bool {
	key, _ := cut(word)
	return key == ""
}

// Parse reads a stack from one line, such as
//
//	224x224x3 conv3 s2 same f32, pool2 s2, tconv4 s2 p1
//
// The input is 224x224x3 unless the line starts with one. A preset's name stands
// for its layers. Whether the layers fit their inputs is for Table to say.
func Parse(text string) (Stack, error) {
	list := split(text)
	if len(list) == 0 {
		return Stack{}, errors.New(`the stack is empty; write one as in "32x32 conv3 same, pool2 s2"`)
	}
	s := Stack{Input: ops.HW{224, 224}, Channels: 3}
	if key, value := cut(list[0]); key == "" || key == "input" {
		n, err := numbers(value, "x", 1, 3)
		if err != nil {
			return Stack{}, fmt.Errorf("%s: the input, as in 32, 32x48 or 32x48x3, %w", words.Quote(list[0]), err)
		}
		s.Input, s.Channels, list = ops.HW{n[0], n[min(1, len(n)-1)]}, 1, list[1:]
		if len(n) == 3 {
			s.Channels = n[2]
		}
	}
	if len(list) == 1 && presets[list[0]] != "" {
		s.Name = list[0]
	}
	var err error
	if s.Layers, err = parseLayers(list); err != nil {
		return Stack{}, err
	}
	return s, nil
}

// ParseLayer reads one layer, such as "conv3 s2 same f32".
func ParseLayer(text string) (Layer, error) {
	layers, err := parseLayers(split(text))
	if err != nil {
		return Layer{}, err
	}
	if len(layers) != 1 {
		return Layer{}, fmt.Errorf(`%s must be one layer, as in "conv3 s2 same", but is %d`, words.Quote(text), len(layers))
	}
	return layers[0], nil
}

func opNames() (names []string) {
	for _, op := range Ops {
		names = append(names, string(op))
	}
	return names
}

func startsLayer(word string) bool {
	key, _ := cut(word)
	return opWords[key] != "" || presets[word] != ""
}

func parseLayers(list []string) (layers []Layer, err error) {
	for len(list) > 0 {
		var more []Layer
		end := 1
		if text := presets[list[0]]; text != "" {
			more, err = parseLayers(split(text))
		} else {
			for end < len(list) && !startsLayer(list[end]) {
				end++
			}
			more, err = parseRepeated(list[:end])
		}
		if err != nil {
			return nil, err
		}
		layers, list = append(layers, more...), list[end:]
		if len(layers) > MostLayers {
			return nil, errTooLong
		}
	}
	return layers, nil
}

// draft is a layer whose words are being read.
type draft struct {
	Layer
	repeat int
	given  map[string]bool
}

// parseRepeated reads an operator's word and the settings after it.
func parseRepeated(list []string) ([]Layer, error) {
	key, window := cut(list[0])
	if opWords[key] == "" {
		known := slices.Concat(opNames(), presetNames)
		return nil, fmt.Errorf("%s is not an operator or a preset; %s", words.Quote(list[0]), words.Suggest(key, known))
	}
	d := draft{Layer{Op: opWords[key], Stride: ops.HW{1, 1}, Dilation: ops.HW{1, 1}}, 1, map[string]bool{}}
	if window != "" {
		if err := d.set("window", window); err != nil {
			return nil, fmt.Errorf("%s: %w", words.Quote(list[0]), err)
		}
	}
	for i := 1; i < len(list); i++ {
		word := list[i]
		if settingWords[word] != "" && settingWords[word] != "ceil" && i+1 < len(list) { // as in "stride 2"
			if _, isRule := paddingWords[list[i+1]]; isRule || isNumeric(list[i+1]) {
				i++
				word += "=" + list[i]
			}
		}
		if err := d.read(word); err != nil {
			return nil, fmt.Errorf("%s after %s: %w", words.Quote(word), words.Quote(list[0]), err)
		}
	}
	if !d.given["window"] {
		return nil, fmt.Errorf("%s needs a window, as in %s3 or %[2]s3x5", words.Quote(list[0]), d.Op)
	}
	return slices.Repeat([]Layer{d.Layer}, min(d.repeat, MostLayers+1)), nil
}

func (d *draft) read(word string) error {
	if _, isRule := paddingWords[word]; isRule {
		return d.set("padding", word)
	}
	key, value := cut(word)
	if key == "" {
		key = "window"
	}
	if settingWords[key] == "" {
		known := slices.Concat(opNames(), slices.Collect(maps.Values(settingWords)), slices.Collect(maps.Keys(paddingWords)))
		slices.Sort(known)
		return errors.New("it is not a setting or an operator; " + words.Suggest(key, slices.Compact(known)))
	}
	return d.set(settingWords[key], value)
}

func (d *draft) set(setting, value string) (err error) {
	switch {
	case d.given[setting]:
		return fmt.Errorf("the layer already has its %s", setting)
	case !d.Op.Has(setting):
		return fmt.Errorf("%s has no %s", d.Op, setting)
	}
	d.given[setting] = true
	switch setting {
	case "window":
		d.Window, err = pair(value, 1)
	case "stride":
		d.Stride, err = pair(value, 1)
	case "dilation":
		d.Dilation, err = pair(value, 1)
	case "output_padding":
		d.OutputPadding, err = pair(value, 0)
	case "padding":
		d.Padding, err = padding(value)
	case "filters":
		d.Filters, err = number(value, 1)
	case "groups":
		d.Groups, err = number(value, 1)
	case "repeat":
		d.repeat, err = number(value, 1)
	case "ceil":
		if d.Ceil, err = strconv.ParseBool(cmp.Or(value, "true")); err != nil {
			err = errors.New("must be true or false")
		}
	}
	if err != nil {
		return fmt.Errorf("%s %w", setting, err)
	}
	return nil
}

// Has reports whether the operator takes a setting: window, stride, dilation,
// padding, filters, groups, ceil or output_padding.
func (op Op) Has(setting string) bool {
	switch setting {
	case "filters":
		return !op.IsPool()
	case "groups":
		return op == Conv || op == ConvTranspose
	case "ceil":
		return op.IsPool()
	case "output_padding":
		return op == ConvTranspose
	}
	return true
}

func number(text string, least int) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > MostCells {
		return 0, fmt.Errorf("needs a whole number between %d and %s, not %s",
			least, words.Count(MostCells), words.Quote(text))
	}
	return n, nil
}

func numbers(text, separator string, least, mostParts int) (list []int, err error) {
	parts := strings.Split(text, separator)
	if len(parts) > mostParts {
		return nil, fmt.Errorf("takes at most %d numbers joined by %q", mostParts, separator)
	}
	list = make([]int, len(parts))
	for i, part := range parts {
		if list[i], err = number(part, least); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func pair(text string, least int) (ops.HW, error) {
	n, err := numbers(text, "x", least, 2)
	if err != nil {
		return ops.HW{}, err
	}
	return ops.HW{n[0], n[len(n)-1]}, nil
}

// padding reads a rule, or amounts from "1" up to "top:bottomxleft:right".
func padding(text string) (ops.Padding, error) {
	if rule, isRule := paddingWords[text]; isRule {
		return ops.Padding{Auto: rule}, nil
	}
	rows, columns, both := strings.Cut(text, "x")
	if !both {
		columns = rows
	}
	r, rowsErr := numbers(rows, ":", 0, 2)
	c, columnsErr := numbers(columns, ":", 0, 2)
	if err := cmp.Or(rowsErr, columnsErr); err != nil {
		return ops.Padding{}, fmt.Errorf("%w; write it as in p1, p1x2, p0:1, valid, same, same_lower or full", err)
	}
	return ops.Padding{Top: r[0], Bottom: r[len(r)-1], Left: c[0], Right: c[len(c)-1]}, nil
}
