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
	"units": "filters", "size": "size", "factor": "factor", "scale_factor": "factor", "rate": "rate",
	"mode": "mode", "padding_mode": "padding_mode", "align_corners": "align_corners",
	"bias": "bias", "affine": "affine", "crop": "crop", "as": "as", "from": "from",
}

var paddingWords = map[string]ops.AutoPad{
	"valid": ops.Explicit, "full": ops.Full,
	"same": ops.SameUpper, "same_upper": ops.SameUpper, "same_lower": ops.SameLower,
}

// These have PyTorch's names.
var (
	padModes = map[string]ops.PadMode{
		"zeros": ops.PadConstant, "reflect": ops.PadReflect, "replicate": ops.PadEdge, "circular": ops.PadWrap,
	}
	interpolations = map[string]ops.Interpolation{
		"nearest": ops.InterpolationNearest, "bilinear": ops.InterpolationLinear, "bicubic": ops.InterpolationCubic,
	}
)

// spellOut puts the key before a word that needs none, such as "same".
func spellOut(word string) string {
	_, isRule := paddingWords[word]
	_, isPadMode := padModes[word]
	_, isInterpolation := interpolations[word]
	switch {
	case isRule:
		return "padding=" + word
	case isPadMode:
		return "padding_mode=" + word
	case isInterpolation:
		return "mode=" + word
	case word == "nobias" || word == "noaffine":
		return word[len("no"):] + "=false"
	}
	return word
}

// draft is a layer whose words are being read.
type draft struct {
	Layer
	repeat int
	given  map[string]bool
}

func newDraft(op Op) *draft {
	return &draft{Layer{Op: op, Stride: ops.HW{1, 1}, Dilation: ops.HW{1, 1}}, 1, map[string]bool{}}
}

// parseRepeated reads an operator's word and the settings after it.
func parseRepeated(list []string) ([]Layer, error) {
	first, settings := words.Quote(list[0]), list[1:]
	key, value := cut(list[0])
	if opWords[key] == "" {
		known := slices.Concat(opNames(), presetNames)
		return nil, fmt.Errorf("%s is not an operator or a preset; %s", first, words.Suggest(key, known))
	}
	d := newDraft(opWords[key])
	if d.Op.joins() {
		if value != "" || len(settings) == 0 || !joinedNames.MatchString(settings[0]) {
			return nil, fmt.Errorf(`%s needs the name of an earlier output, as in "conv3 same as a, conv3 same, %s a", `+
				`or "%[2]s input"`, first, d.Op)
		}
		d.With, settings = settings[0], settings[1:]
	}
	if value != "" {
		if err := d.set(d.Op.mainSetting(), value); err != nil {
			return nil, fmt.Errorf("%s: %w", first, err)
		}
	}
	for i := 0; i < len(settings); i++ {
		word := settings[i]
		if i+1 < len(settings) && takesValue(word, settings[i+1]) {
			i++
			word += "=" + settings[i]
		}
		if err := d.read(word); err != nil {
			return nil, fmt.Errorf("%s after %s: %w", words.Quote(word), first, err)
		}
	}
	if err := d.complete(); err != nil {
		return nil, fmt.Errorf("%s %w", first, err)
	}
	// Of repeated layers, the first reads From and the last has the name.
	layers := slices.Repeat([]Layer{d.Layer}, min(d.repeat, MostLayers+1))
	for i := 1; i < len(layers); i++ {
		layers[i].From, layers[i-1].As = "", ""
	}
	return layers, nil
}

// takesValue reports whether two words are one setting, as in "stride 2".
func takesValue(word, next string) bool {
	_, isRule := paddingWords[next]
	switch settingWords[word] {
	case "as", "from":
		return true
	case "", "ceil", "align_corners", "bias", "affine", "crop":
		return false
	}
	return isRule || isNumeric(next)
}

// complete checks that the layer has the one setting without a default.
func (d *draft) complete() error {
	switch main := d.Op.mainSetting(); {
	case d.given[main] || main == "" || main == "rate" || d.Op == prelu:
		return nil
	case main == "window":
		return fmt.Errorf("needs a window, as in %s3 or %[1]s3x5", d.Op)
	case d.Op == dense:
		return errors.New("needs its number of outputs, as in dense10")
	default:
		return fmt.Errorf(`needs its %s, as in "%s 2"`, main, d.Op)
	}
}

func (d *draft) read(word string) error {
	key, value := cut(spellOut(word))
	switch {
	case key == "" || key == "p" && d.Op.Has("rate"):
		return d.set(d.Op.mainSetting(), value)
	case key == "skip" || key == "residual" || key == "shortcut":
		return errors.New(`a skip connection names an output and then joins it, as in "relu as a, conv3 same, add a"`)
	case settingWords[key] == "":
		known := slices.Concat(opNames(), slices.Collect(maps.Values(settingWords)), slices.Collect(maps.Keys(paddingWords)),
			slices.Collect(maps.Keys(padModes)), slices.Collect(maps.Keys(interpolations)), []string{"nobias", "noaffine"})
		slices.Sort(known)
		return errors.New("it is not a setting or an operator; " + words.Suggest(key, slices.Compact(known)))
	}
	return d.set(settingWords[key], value)
}

func (d *draft) set(setting, value string) (err error) {
	switch {
	case setting == "":
		return fmt.Errorf("%s takes no number", d.Op)
	case d.given[setting]:
		return fmt.Errorf("the layer already has its %s", setting)
	case !d.Op.Has(setting) && setting != "repeat" && setting != "as" && setting != "from":
		return fmt.Errorf("%s has no %s", d.Op, setting)
	}
	d.given[setting] = true
	on := false
	switch setting {
	case "window", "size", "factor":
		d.Window, err = pair(value, 1)
	case "stride":
		d.Stride, err = pair(value, 1)
	case "dilation":
		d.Dilation, err = pair(value, 1)
	case "output_padding":
		d.OutputPadding, err = pair(value, 0)
	case "padding":
		d.Padding, err = padding(value)
	case "padding_mode":
		d.PadMode, err = choice(value, padModes)
	case "mode":
		d.Interpolation, err = choice(value, interpolations)
	case "filters":
		d.Filters, err = number(value, 1)
	case "groups":
		d.Groups, err = number(value, 1)
	case "repeat":
		d.repeat, err = number(value, 1)
	case "rate":
		d.Rate, err = rate(value)
	case "as":
		d.As, err = name(value)
	case "from":
		d.From, err = name(value)
	case "ceil":
		d.Ceil, err = truth(value)
	case "crop":
		d.Crop, err = truth(value)
	case "align_corners":
		d.AlignCorners, err = truth(value)
	case "bias":
		on, err = truth(value)
		d.NoBias = !on
	case "affine":
		on, err = truth(value)
		d.NoAffine = !on
	}
	if err != nil {
		return fmt.Errorf("%s %w", setting, err)
	}
	return nil
}

var joinedNames = regexp.MustCompile(`^[a-z]\w*(\+[a-z]\w*)*$`)

func name(text string) (string, error) {
	if !joinedNames.MatchString(text) || strings.Contains(text, "+") || takesName(text) {
		return "", fmt.Errorf("needs a name of its own, such as a or skip1, not %s", words.Quote(text))
	}
	return text, nil
}

func truth(text string) (bool, error) {
	on, err := strconv.ParseBool(cmp.Or(text, "true"))
	if err != nil {
		return false, errors.New("must be true or false")
	}
	return on, nil
}

func choice[T any](text string, choices map[string]T) (T, error) {
	chosen, found := choices[text]
	if !found {
		return chosen, fmt.Errorf("must be one of %s, not %s",
			strings.Join(slices.Sorted(maps.Keys(choices)), ", "), words.Quote(text))
	}
	return chosen, nil
}

func rate(text string) (float64, error) {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || !(x >= 0 && x <= 1) {
		return 0, fmt.Errorf("needs a number between 0 and 1, not %s", words.Quote(text))
	}
	return x, nil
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
