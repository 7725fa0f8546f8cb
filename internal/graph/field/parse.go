package field

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

var (
	punctuation = strings.NewReplacer("->", " ", "→", " ", ",", " ", ";", " ", "|", " ", "(", " ", ")", " ",
		"×", "x", "*", "x")
	// respellings bring what papers and books write into the words of a stack.
	respellings = []struct {
		pattern *regexp.Regexp
		words   string
	}{
		{regexp.MustCompile(`\s*=\s*`), "="},
		{regexp.MustCompile(`\s\+\s`), " "},                                      // conv3 + relu
		{regexp.MustCompile(`\b(conv\d+)-(\d+)\b`), "$1 f$2"},                    // conv3-64
		{regexp.MustCompile(`\b(fc|dense|vgg|resnet|u)-(\d+|net)\b`), "$1$2"},    // FC-4096, U-Net
		{regexp.MustCompile(`\blenet-?5\b`), "lenet"},                            // LeNet-5
		{regexp.MustCompile(`\s(\d+) (filters|units)(\s+[a-z]|\s*$)`), " f$1$3"}, // 64 filters
		{regexp.MustCompile(`\b(up|upsample) (?:x(\d+)|(\d+)x)\b`), "up$2$3"},    // upsample 2x
	}
)

func split(text string) []string {
	text = punctuation.Replace(strings.ToLower(text))
	for _, r := range respellings {
		text = r.pattern.ReplaceAllString(text, r.words)
	}
	return strings.Fields(text)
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

// pythonSource finds a module's constructor, or a call that starts with the channels, as in Conv2d(3, 16, …).
var pythonSource = regexp.MustCompile(`\b(nn|layers)\.[A-Z]\w*\(|\bConv2[dD]\(\d+, ?\(?\d+[,)]`)

// Parse reads a stack from one line, such as
//
//	224x224x3 conv3 s2 same f32, pool2 s2, tconv4 s2 p1
//
// A preset's name stands for its layers. Unless the line starts with an input, that is the preset's or
// 224x224x3. Whether the layers fit their inputs is for Network to say. Parse also takes a PyTorch printout.
func Parse(text string) (Stack, error) {
	if IsPrintout(text) {
		return parsePrintout(text, nil)
	}
	list := split(text)
	if len(list) == 0 {
		return Stack{}, errors.New(`the stack is empty; write one as in "32x32 conv3 same, pool2 s2"`)
	}
	if pythonSource.MatchString(text) {
		return Stack{}, errors.New("this looks like Python; give all that print(model) writes, " +
			`or a stack such as "32x32x3 conv3 f16, relu, pool2 s2"`)
	}
	input := cmp.Or(presetInputs[list[0]], "224x224x3")
	if key, _ := cut(list[0]); key == "" || key == "input" {
		input, list = list[0], list[1:]
	}
	s, err := parseInput(input)
	if err != nil {
		return Stack{}, err
	}
	if len(list) == 1 && presets[list[0]] != "" {
		s.Name = list[0]
	}
	if s.Layers, err = parseLayers(list); err != nil {
		return Stack{}, err
	}
	return s, nil
}

// parseInput returns a stack without layers.
func parseInput(word string) (Stack, error) {
	_, value := cut(word)
	n, err := numbers(value, "x", 1, 3)
	if err != nil {
		return Stack{}, fmt.Errorf("%s: the input, as in 32, 32x48 or 32x48x3, %w", words.Quote(word), err)
	}
	s := Stack{Input: ops.HW{n[0], n[min(1, len(n)-1)]}, Channels: 1}
	if len(n) == 3 {
		s.Channels = n[2]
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
	for op := range grammars {
		names = append(names, string(op))
	}
	slices.Sort(names)
	return names
}

func startsLayer(word string) bool {
	key, _ := cut(word)
	return opWords[key] != "" || presets[word] != ""
}

// takesName reports whether the next word is the name of an output, whatever else it could be.
func takesName(word string) bool { return word == "as" || word == "from" || opWords[word].joins() }

func parseLayers(list []string) (layers []Layer, err error) {
	for len(list) > 0 {
		var more []Layer
		end := 1
		if text := presets[list[0]]; text != "" {
			more, err = parseLayers(split(text))
		} else {
			for end < len(list) && (takesName(list[end-1]) || !startsLayer(list[end])) {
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
