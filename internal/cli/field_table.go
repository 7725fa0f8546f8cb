package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/ops"
)

// figures is a field in JSON. Those that are unknown are nil.
type figures struct {
	Size    *[2]float64    `json:"size"`
	Stride  *[2]float64    `json:"stride"`
	Padding *[2]float64    `json:"padding"`
	Depth   *field.Figures `json:"depth,omitempty"`
}

// fieldRow is one layer of a stack or a model.
type fieldRow struct {
	Name string `json:"name"`
	Op   string `json:"op"`
	figures
	// Where a global path exists, the figures of the other paths are Local.
	Local  *figures  `json:"local,omitempty"`
	Global bool      `json:"global,omitempty"`
	Why    string    `json:"why,omitempty"`
	Shape  ops.Shape `json:"shape"`
	Work   float64   `json:"work"`
	// Parameters is nil if the operator is unknown.
	Parameters *float64 `json:"parameters"`
	// From names what a stack's layer reads, unless that is just the layer before.
	From []string `json:"from,omitempty"`
	// Assumed is on the first row.
	Assumed []string `json:"assumed,omitempty"`
}

func newFieldRow(l field.Level) fieldRow {
	f := l.Field
	row := fieldRow{Name: l.Name, Op: l.Op, Global: f.Global != "", Why: cmp.Or(f.Why, f.Global)}
	row.Shape, row.Work = l.Shape, l.Work
	if !math.IsNaN(l.Parameters) {
		row.Parameters = &l.Parameters
	}
	switch known := (figures{&f.Size, &f.Stride, &f.Padding, f.Depth}); {
	case f.Why != "":
	case row.Global:
		row.Local = &known
	default:
		row.figures = known
	}
	return row
}

func fieldRows(n *field.Network) []fieldRow {
	rows, names := make([]fieldRow, len(n.Levels)-1), n.Stack.Names()
	sources := n.Stack.Sources()
	for i, layer := range n.Graph.Layers {
		rows[i] = newFieldRow(n.Levels[i+1])
		if n.IsModel() {
			rows[i].Name, rows[i].Op = layer.Name(), layer.Op
		} else {
			rows[i].Name, rows[i].Op, rows[i].From = names[i], n.Stack.Layers[i].Op.Operator(), sources[i]
		}
	}
	if len(rows) > 0 {
		rows[0].Assumed = n.Stack.Assumed
	}
	return rows
}

// spell writes the size, the stride and the padding, each once if all axes agree.
func (f figures) spell() (texts [3]string) {
	if f.Size == nil {
		return [3]string{"?", "?", "?"}
	}
	for i, sides := range (field.Field{Size: *f.Size, Stride: *f.Stride, Padding: *f.Padding, Depth: f.Depth}).Sides() {
		var parts []string
		for _, side := range sides {
			parts = append(parts, number(side).String())
		}
		texts[i] = strings.Join(parts, "x")
	}
	return texts
}

// printFields puts the names last, since a model's can be very long. It gives
// each reason once, below the first layer that it applies to.
func (a *app) printFields(n *field.Network) error {
	count := func(n float64) string {
		if n == 0 {
			return ""
		}
		return words.Count(int64(min(n, 1<<62)))
	}
	w := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "op\toutput\tfield\tstride\tpadding\tmultiply-adds\tparameters\tlayer")
	said := map[string]bool{}
	for _, row := range fieldRows(n) {
		shape, parameters := "?", "?"
		if row.Shape != nil {
			shape = row.Shape.String()
		}
		if row.Parameters != nil {
			parameters = count(*row.Parameters)
		}
		texts, note := row.spell(), "unknown: "+row.Why
		if row.Local != nil {
			texts, note = row.Local.spell(), "* the local field; "+row.Why
			texts[0] += "*"
		}
		name := row.Name
		if row.From != nil {
			name += " (of " + strings.Join(row.From, " and ") + ")"
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%s\n",
			words.Plain(row.Op), shape, strings.Join(texts[:], "\t"), count(row.Work), parameters, words.Plain(name))
		if row.Why != "" && !said[note] {
			said[note] = true
			fmt.Fprintf(w, "\t\t\t\t\t\t\t  %s\n", words.Plain(note))
		}
	}
	work, parameters := n.Totals()
	fmt.Fprintf(w, "total\t\t\t\t\t%s\t%s", cmp.Or(count(work), "0"), cmp.Or(count(parameters), "0"))
	switch {
	case n.Stack.LacksClassifier():
		fmt.Fprint(w, "\twithout the classifier")
	case slices.ContainsFunc(n.Levels, func(l field.Level) bool { return math.IsNaN(l.Parameters) }):
		fmt.Fprint(w, "\twithout the unknown layers")
	}
	fmt.Fprintln(w)
	if len(n.Stack.Assumed) > 0 {
		fmt.Fprintf(w, "\nAssumed:\n- %s\n", strings.Join(n.Stack.Assumed, "\n- "))
	}
	return w.Flush()
}
