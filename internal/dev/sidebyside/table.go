package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/opexplorer/opexplorer/internal/base/words"
)

// best is the least time so far in nanoseconds, or 0 if there is none.
type best float64

func (b *best) add(ns float64) {
	if ns > 0 && (*b == 0 || ns < float64(*b)) {
		*b = best(ns)
	}
}

func (b best) String() string {
	if b == 0 {
		return ""
	}
	return words.Count(int(b/1e3 + 0.5))
}

type row struct {
	name       string
	flops      float64 // of the direct algorithm, where the peak applies
	ours, nchw best
	peers      []best
}

// ratio is the fastest peer's time over ours.
func (r row) ratio() float64 {
	var fastest best
	for _, ns := range r.peers {
		fastest.add(float64(ns))
	}
	return float64(fastest / r.ours)
}

type table struct {
	threads int
	peers   []*peer
	rows    []row
}

func (t *table) print(w io.Writer) {
	fmt.Fprintf(w, "\n### %s\n\n| Case | Ours, µs | Ratio | Of peak | NCHW ÷ NHWC |", words.Plural(t.threads, "thread"))
	for _, p := range t.peers {
		fmt.Fprintf(w, " %s %s |", p.name, p.version)
	}
	fmt.Fprintln(w, "\n|---|"+strings.Repeat("--:|", 4+len(t.peers)))
	var families []string
	ratios := map[string][]float64{}
	for _, r := range t.rows {
		var share, layout string
		if r.flops > 0 && *peak > 0 {
			share = fmt.Sprintf("%.0f%%", 100*r.flops/float64(r.ours)/(*peak*float64(t.threads)))
		}
		if r.nchw > 0 {
			layout = fmt.Sprintf("%.2f", r.nchw/r.ours)
		}
		ratio := fmt.Sprintf("%.2f", r.ratio())
		if r.ratio() < 0.995 { // We lose.
			ratio = "**" + ratio + "**"
		}
		fmt.Fprintf(w, "| %s | %v | %s | %s | %s |", r.name, r.ours, ratio, share, layout)
		for _, ns := range r.peers {
			fmt.Fprintf(w, " %v |", ns)
		}
		fmt.Fprintln(w)
		family, _, _ := strings.Cut(r.name, "/")
		ratios[family] = append(ratios[family], r.ratio())
		if !slices.Contains(families, family) {
			families = append(families, family)
		}
	}
	for i, family := range families {
		families[i] = fmt.Sprintf("%s %.2f", family, stat.GeometricMean(ratios[family], nil))
	}
	fmt.Fprintf(w, "\nGeometric means: %s.\n", strings.Join(families, ", "))
}
