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

func (r row) family() string {
	family, _, _ := strings.Cut(r.name, "/")
	return family
}

// formatRatio is bold where we lose.
func formatRatio(ratio float64) string {
	if ratio < 0.995 {
		return fmt.Sprintf("**%.2f**", ratio)
	}
	return fmt.Sprintf("%.2f", ratio)
}

// report prints the tables of all thread counts as one, with the details of the first.
// A family's rows end with their geometric mean.
func report(w io.Writer, tables []*table) {
	first := tables[0]
	header := []string{"Case"}
	for _, t := range tables {
		header = append(header, "Ratio, "+words.Plural(t.threads, "thread"))
	}
	header = append(header, "Ours, µs")
	for _, p := range first.peers {
		header = append(header, p.name+" "+p.version)
	}
	header = append(header, "Of peak", "NCHW ÷ NHWC")
	printRow := func(cells []string) {
		fmt.Fprintln(w, "| "+strings.Join(cells, " | ")+" |"+strings.Repeat(" |", len(header)-len(cells)))
	}
	printRow(header)
	fmt.Fprintln(w, "|---|"+strings.Repeat("--:|", len(header)-1))

	for _, family := range first.families() {
		ratios := make([][]float64, len(tables))
		for i, r := range first.rows {
			if r.family() != family {
				continue
			}
			cells := []string{r.name}
			for column, t := range tables {
				ratios[column] = append(ratios[column], t.rows[i].ratio())
				cells = append(cells, formatRatio(t.rows[i].ratio()))
			}
			printRow(append(cells, r.details(first.threads)...))
		}
		means := []string{"*" + family + ", geometric mean*"}
		for _, column := range ratios {
			means = append(means, "*"+formatRatio(stat.GeometricMean(column, nil))+"*")
		}
		printRow(means)
	}
}

func (t *table) families() (families []string) {
	for _, r := range t.rows {
		if !slices.Contains(families, r.family()) {
			families = append(families, r.family())
		}
	}
	return families
}

func (r row) details(threads int) []string {
	cells := []string{r.ours.String()}
	for _, ns := range r.peers {
		cells = append(cells, ns.String())
	}
	var share, layout string
	if r.flops > 0 && *peak > 0 {
		share = fmt.Sprintf("%.0f%%", 100*r.flops/float64(r.ours)/(*peak*float64(threads)))
	}
	if r.nchw > 0 {
		layout = fmt.Sprintf("%.2f", r.nchw/r.ours)
	}
	return append(cells, share, layout)
}
