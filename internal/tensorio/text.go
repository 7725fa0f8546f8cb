package tensorio

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/opexplorer/opexplorer/internal/catalog"
	"github.com/opexplorer/opexplorer/internal/limit"
	"github.com/opexplorer/opexplorer/internal/words"
	"github.com/opexplorer/opexplorer/ops"
)

// plainText undoes what editors and typesetting do to numbers and lines.
var plainText = strings.NewReplacer("\r\n", "\n", "\r", "\n", "−", "-", "–", "-", "\u00a0", " ", "\u202f", " ", "\x1a", "")

var (
	// listStart finds a bracket that opens numbers, at the start of a line or
	// after what NumPy, PyTorch, TensorFlow or an assignment puts before it.
	listStart    = regexp.MustCompile(`(?im)(?:^|[(=:])[ \t]*(\[)[\s\[]*(?:[-+.\d\]"]|nan|inf|true|false|null)`)
	printedAlone = regexp.MustCompile(`^(?:tensor|array)\(([^\[,()]+)[,)]`)
	// commentLine also takes a Markdown fence, and cellError is what a spreadsheet
	// writes in place of a number, which is no comment.
	commentLine  = regexp.MustCompile("(?m)^[ \t]*(?:#|%|//|```).*$")
	cellError    = regexp.MustCompile(`^\s*#([\p{Lu}/0]+[!?]|N/[AVD]|NV|#+[,;\t])`)
	shapeComment = regexp.MustCompile(`^# shape: (\d+(?:x\d+)*)\n`)
)

// ParseText reads numbers as people type, save and print them: a table with any
// usual separator, nested lists, or a tensor as JSON. Except for the last, the
// result is a [catalog.Untyped].
func ParseText(raw []byte, limits limit.Limits) (ops.AnyTensor, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	if err != nil {
		return nil, err
	}
	text := plainText.Replace(string(decoded))
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		return Decoder{Limits: limits, inFile: true}.Tensor(decoded, Hint{})
	}
	declared := shapeComment.FindStringSubmatch(text)
	if strings.ContainsAny(text, "#%/`") {
		text = commentLine.ReplaceAllStringFunc(text, func(line string) string {
			if cellError.MatchString(line) {
				return line
			}
			return ""
		})
	}
	t, err := parseNumbers(text)
	if err != nil {
		return nil, err
	}
	if declared != nil {
		t.Shape = nil
		for length := range strings.SplitSeq(declared[1], "x") {
			n, _ := strconv.Atoi(length) // Too many digits give a length that Check refuses.
			t.Shape = append(t.Shape, n)
		}
	}
	if err := errors.Join(t.Check(), limits.CheckShape(t.Shape)); err != nil {
		return nil, err
	}
	return catalog.Untyped{AnyTensor: t}, nil
}

var errNoNumbers = errors.New("holds no numbers")

func parseNumbers(text string) (*ops.Tensor[float64], error) {
	if alone := printedAlone.FindStringSubmatch(strings.TrimSpace(text)); alone != nil {
		text = alone[1]
	}
	if strings.Contains(text, "[") {
		if at := listStart.FindStringSubmatchIndex(text); at != nil {
			return parseLists(text, at[2])
		}
	}
	// One line with semicolons between spaced numbers is MATLAB's, without its brackets.
	if line := strings.TrimSpace(text); !strings.Contains(line, "\n") && strings.Contains(line, ";") && spacedNumbers.MatchString(line) {
		return parseLists("["+line+"]", 0)
	}
	return parseTable(text)
}

// parseNumber reads one value, whose decimal mark is a point.
func parseNumber(text string) (float64, error) {
	text = strings.Trim(text, `"' `)
	v, err := strconv.ParseFloat(text, 64)
	switch {
	case err == nil && !strings.ContainsAny(text, "xX_"):
		return v, nil
	case strings.EqualFold(text, "true"):
		return 1, nil
	case strings.EqualFold(text, "false"):
		return 0, nil
	case text == "":
		return 0, errors.New("a cell is empty; every cell needs a number")
	case text == "..." || text == "…" || text == "⋮":
		return 0, errors.New(`"..." stands for values that the print left out; save the whole array with numpy.save`)
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("%s does not fit float64", words.Quote(text))
	}
	return 0, fmt.Errorf("%s is not a number", words.Quote(text))
}
