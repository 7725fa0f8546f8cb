package words

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Shorten gives each of some distinct names a form of at most width columns, and keeps them distinct.
// If all fit, they stay as they are.
func Shorten(names []string, width int) map[string]string {
	var gists []string
	for _, name := range names {
		gists = append(gists, Plain(name))
	}
	if Widest(gists) > width {
		gists = gistsOf(gists)
	}
	fewest := len(names) + 1
	var best []string
	// Some models tell their layers apart by the start of a name, and others by the end.
	for _, head := range []int{width * 2 / 3, width / 3, width - len(gap), 0} {
		cut := make([]string, len(names))
		for i, gist := range gists {
			cut[i] = cutMiddle(gist, width, head)
		}
		if clashes := len(cut) - len(countsOf(cut)); clashes < fewest {
			best, fewest = cut, clashes
		}
	}
	// A form that two names share, or that is another's whole name, gets a number.
	short, shared, whole, number := map[string]string{}, countsOf(best), countsOf(names), 0
	for i, name := range names {
		text := best[i]
		for others := shared[text] - 1; text != name && others+whole[text] > 0; others = shared[text] {
			number++
			mark := fmt.Sprintf("~%d", number)
			text = ansi.Truncate(best[i], width-len(mark), "") + mark
		}
		short[name] = text
	}
	return short
}

// gap stands for what is cut out of a name.
const gap = ".."

// gistsOf leaves out of each name what says least. TFLite joins the names of all that it has fused with
// semicolons, PyTorch's exporter adds _output_0, and most names begin with the same scopes.
func gistsOf(names []string) []string {
	gists, scopes := slices.Clone(names), map[string]int{}
	for _, name := range names {
		for at, c := range name {
			if c == '/' {
				scopes[name[:at+1]]++
			}
		}
	}
	for i, gist := range gists {
		first, _, _ := strings.Cut(strings.TrimLeft(gist, ";"), ";")
		start := 0
		for at, c := range first {
			if c == '/' && 2*scopes[first[:at+1]] > len(names) {
				start = at + 1
			}
		}
		if rest := strings.TrimSuffix(first[start:], "_output_0"); rest != "" {
			gists[i] = rest
		}
	}
	return gists
}

// cutMiddle keeps head columns of a text that is too wide, and as much of its end as fits.
func cutMiddle(text string, width, head int) string {
	excess := ansi.StringWidth(text) - width
	if excess <= 0 {
		return text
	}
	return ansi.Truncate(ansi.Truncate(text, head, "")+gap+ansi.TruncateLeft(text, head+len(gap)+excess, ""), width, "")
}

// Widest returns the most columns that any of some texts takes.
func Widest(texts []string) (width int) {
	for _, text := range texts {
		width = max(width, ansi.StringWidth(text))
	}
	return width
}

func countsOf(texts []string) map[string]int {
	counts := map[string]int{}
	for _, text := range texts {
		counts[text]++
	}
	return counts
}
