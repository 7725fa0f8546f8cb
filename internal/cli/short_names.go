package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/opexplorer/opexplorer/internal/base/words"
)

// shortNames gives each of some distinct names a form of at most width columns, and keeps them distinct.
// If all fit, they stay as they are.
func shortNames(names []string, width int) map[string]string {
	var gists []string
	for _, name := range names {
		gists = append(gists, words.Plain(name))
	}
	if widest(gists) > width {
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
	short, counts, number := map[string]string{}, countsOf(best), 0
	for i, name := range names {
		text := best[i]
		for counts[text] > 1 && text != name || text != best[i] && counts[text] > 0 {
			number++
			mark := fmt.Sprintf("#%d", number)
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

func countsOf(texts []string) map[string]int {
	counts := map[string]int{}
	for _, text := range texts {
		counts[text]++
	}
	return counts
}
