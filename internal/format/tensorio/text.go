package tensorio

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

// plainText undoes what editors and typesetting do to numbers and lines.
var plainText = strings.NewReplacer(
	"\r\n", "\n", "\r", "\n", "\x1a", "", "\u00a0", " ", "\u202f", " ",
	"\u2212", "-", "\u2010", "-", "\u2011", "-", "\u2012", "-", "\u2013", "-", // the minus sign, hyphens and short dashes
)

var (
	// listStart finds a bracket that opens numbers, at the start of a line or
	// after what NumPy, PyTorch, TensorFlow or an assignment puts before it.
	listStart    = regexp.MustCompile(`(?im)(?:^|[(=:])[ \t]*(\[)[\s\[]*(?:[-+.\d\]"]|nan|inf|true|false|null)`)
	printedAlone = regexp.MustCompile(`^(?:tensor|array)\(([^\[,()]+)[,)]`)
	// printHead is a line that PyTorch or TensorFlow prints above the brackets.
	printHead = regexp.MustCompile(`(?m)^(Parameter containing:|<tf\..*|.*\()$`)
	// commentLine also takes a Markdown fence, and cellError is what a spreadsheet
	// writes in place of a number, which is no comment.
	commentLine = regexp.MustCompile("(?m)^[ \t]*(?:#|%|//|```).*$")
	cellError   = regexp.MustCompile(`^\s*#([\p{Lu}/0]+[!?]|N/[AVD]|NV|#+[,;\t])`)
	// hashHeader is a header that names its first column "#", and so no comment either.
	hashHeader   = regexp.MustCompile(`^#([,;]|\t.*\t)`)
	shapeComment = regexp.MustCompile(`^# shape: (\d+(?:x\d+)*)\n`)
)

// ParseText reads numbers as people type, save and print them: a table with any
// usual separator, nested lists, or a tensor as JSON. The last may give a
// [catalog.Unfilled], and the others give a [catalog.Untyped]. The hint gets at most one remark.
func ParseText(raw []byte, hint Hint, limits limit.Limits) (ops.AnyTensor, error) {
	decoded, err := io.ReadAll(files.Text(bytes.NewReader(raw)))
	if err != nil {
		return nil, err
	}
	text := plainText.Replace(string(decoded))
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		return Decoder{Limits: limits, inFile: true}.Unfilled(decoded, Hint{})
	}
	declared := shapeComment.FindStringSubmatch(text)
	if strings.ContainsAny(text, "#%/`") {
		text = commentLine.ReplaceAllStringFunc(text, func(line string) string {
			if cellError.MatchString(line) || hashHeader.MatchString(line) && strings.HasPrefix(text, line) {
				return line
			}
			return " " // Not an empty line, which may be an empty cell.
		})
	}
	var r remarks
	a, err := parseNumbers(text, &r)
	if err != nil {
		return nil, err
	}
	if declared != nil {
		a.shape, r.doubts = nil, nil
		for length := range strings.SplitSeq(declared[1], "x") {
			n, _ := strconv.Atoi(length) // Too many digits give a length that Check refuses.
			a.shape = append(a.shape, n)
		}
	}
	t := a.tensor(&r)
	if err := errors.Join(t.Check(), limits.CheckShape(a.shape)); err != nil {
		return nil, err
	}
	hint.Tell(r.String())
	return catalog.Untyped{AnyTensor: t}, nil
}

var errNoNumbers = errors.New("holds no numbers")

func parseNumbers(text string, r *remarks) (array, error) {
	if alone := printedAlone.FindStringSubmatch(strings.TrimSpace(text)); alone != nil {
		text = alone[1]
	}
	if strings.Contains(text, "[") {
		if at := listStart.FindStringSubmatchIndex(text); at != nil {
			above := text[:strings.LastIndex(text[:at[2]], "\n")+1]
			r.leaveOutLines("title", linesOf(printHead.ReplaceAllString(above, "")))
			return parseLists(text, at[2])
		}
	}
	// One line with semicolons between spaced numbers is MATLAB's, without its brackets.
	line := strings.TrimSpace(text)
	if !strings.Contains(line, "\n") && strings.Contains(line, ";") && spacedNumbers.MatchString(line) {
		return parseLists("["+line+"]", 0)
	}
	return parseTable(text, r)
}
