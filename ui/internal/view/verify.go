package view

import (
	"image"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/judge/verify"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

func newProgress(host Host) View { return &progress{host: host, theme: host.Theme()} }

// progress shows what the background properties have covered, and their failures.
type progress struct {
	host    Host
	theme   *theme.Theme
	lists   [2]widget.Pager    // the properties and the kernels
	bounds  [2]image.Rectangle // of the lists
	list    int                // the one that scrolls
	failure int                // the one that enter opens
}

func (v *progress) Keys() keys.Table {
	bindings := keys.Table{
		keys.Arrows("scroll", "scroll, or change lists", func(dx, dy int) {
			v.list = min(max(v.list+dx, 0), 1)
			v.lists[v.list].Scroll(dy)
		}),
		keys.Action("list", "change lists", func() { v.list = 1 - v.list }, "tab"),
	}
	if failures := v.host.Verification().Failures; len(failures) > 0 {
		bindings = append(bindings,
			keys.Action("open", "open the failure in its view", func() { v.host.OpenFailure(failures[v.failure]) }, "enter"),
			keys.Pair("[", "]", "failure", "previous, next failure", func(step int) {
				v.failure = keys.Around(v.failure, step, len(failures))
			}))
	}
	return bindings
}

func (v *progress) Draw(c canvas.Canvas, focused bool) {
	t, state := v.theme, v.host.Verification()
	summary := widget.Wrap(c.Width()-widget.PagerMargin, v.summary(state)...)
	top, rest := c.SplitY(min(len(summary)+2, c.Height()/2))
	panel := widget.Panel{Title: "Verify", Subtitle: "fast against ref", Foot: widget.Text(t.Muted, "seed %d", state.Seed)}
	new(widget.Pager).Draw(top, t, panel, summary, "")
	left, right := rest.SplitX(rest.Width() * 9 / 20)
	if c.Width() >= wideBoard {
		left, right = rest.SplitY(min(len(state.Properties)+2, rest.Height()/2))
	}
	for i, list := range []struct {
		box    canvas.Canvas
		title  string
		counts []verify.Count
	}{{left, "Properties", state.Properties}, {right, "Kernels", state.Kernels}} {
		panel := widget.Panel{Title: list.title, Subtitle: "cases run", Focused: focused && v.list == i}
		v.bounds[i] = list.box.Bounds()
		v.lists[i].Draw(list.box, t, panel, v.counts(list.counts, list.box.Width()-widget.PagerMargin), "↓")
	}
}

func (v *progress) summary(state Verification) []widget.Line {
	t := v.theme
	if len(state.Failures) == 0 {
		lines := []widget.Line{
			widget.Text(t.Good, "✓ %s, no failure", words.Plural(state.Cases, "random case")),
			widget.Text(t.Muted, "Each runs on the fast SIMD kernels, and must agree with ref, the plain definition, "+
				"or obey a law. A failure is shrunk to a small case and opens in its view."),
		}
		if len(state.Ranges) > 0 {
			lines = append(lines, widget.Text(t.Muted, "%s", coverage(state.Stats)))
		}
		return lines
	}
	f := state.Failures[v.failure]
	return []widget.Line{
		widget.Text(t.Bad, "✗ failure %d of %d: %s", v.failure+1, len(state.Failures), f.Property).
			Add(t.Muted, ", shrunk in %s; ", words.Plural(f.Shrinks, "step")).Add(t.Key, "enter").Add(t.Muted, " opens it"),
		widget.Text(t.Text, "%s", words.Plain(f.Message)),
	}
}

// coverage gives the longest of each main axis, over all operators.
func coverage(stats verify.Stats) string {
	var parts []string
	for _, axis := range []string{"size.height", "size.width", "channels", "filters", "batch"} {
		most := 0
		for _, r := range stats.Ranges {
			if r.Axis == axis {
				most = max(most, r.Most)
			}
		}
		if most > 0 {
			parts = append(parts, strings.TrimPrefix(axis, "size.")+" "+words.Count(most))
		}
	}
	var text string
	if parts != nil {
		text = "Largest so far: " + strings.Join(parts, ", ") + ". "
	}
	if stats.Sampled > 0 {
		text += "Checked on a sample of cells: " + words.Plural(stats.Sampled, "layer") + " of real networks."
	}
	return text
}

// counts lists names with their cases, and with bars and help if there is room.
func (v *progress) counts(counts []verify.Count, width int) []widget.Line {
	t, most := v.theme, 1
	for _, count := range counts {
		most = max(most, count.Cases)
	}
	var rows [][]widget.Line
	for _, count := range counts {
		mark := widget.Text(t.Good, "✓")
		if count.Failures > 0 {
			mark = widget.Text(t.Bad, "✗")
		} else if count.Cases == 0 {
			mark = widget.Text(t.Faint, "·")
		}
		row := []widget.Line{mark.Add(t.Strong, " %*s", len(words.Count(most)), words.Count(count.Cases)),
			widget.Text(t.Text, "%s", count.Name)}
		if width >= wideBoard-widget.PagerMargin {
			row = append(row, widget.Bar(float64(count.Cases)/float64(most), 12, t.Focus, t.Border),
				widget.Text(t.Muted, "%s", count.Help))
		}
		rows = append(rows, row)
	}
	lines := widget.Table(1, rows...)
	return widget.Columns(max(width/(widget.Widest(lines)+2), 1), lines)
}

func (v *progress) Introduction() string { return "" }

func (v *progress) Click(at image.Point) {
	if i := slices.IndexFunc(v.bounds[:], at.In); i >= 0 {
		v.list = i
	}
}

func (v *progress) Drag(image.Point) {}

func (v *progress) Wheel(at, turn image.Point) {
	v.Click(at)
	v.lists[v.list].Scroll(turn.Y)
}
