package generate

import (
	"math/rand/v2"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

// With returns c with one setting changed and what values it can keep, if that
// is a valid case within the constraints.
func (g *Generator) With(c ops.Case, name, value string) (ops.Case, bool) {
	return g.edited(c, setting(name, value), false)
}

// edit changes the settings of a draft.
type edit func(*catalog.Draft) error

func setting(name, value string) edit {
	return func(d *catalog.Draft) error { return d.Set(name, value) }
}

func (g *Generator) edited(c ops.Case, change edit, fromEnd bool) (ops.Case, bool) {
	d := catalog.Open(c)
	d.FromEnd = fromEnd
	if change(d) != nil {
		return ops.Case{}, false
	}
	next, err := d.Case(catalog.Readable)
	return next, err == nil && g.allows(next)
}

// Refill returns c's settings with fresh random values.
func (g *Generator) Refill(c ops.Case, r *rand.Rand) (ops.Case, error) {
	return refill(c, g.values(r))
}

// Twin returns a valid case's settings with other values, which are finite and
// depend on its shapes alone.
func Twin(c ops.Case) ops.Case {
	r := rand.New(rand.NewPCG(uint64(Cost(c)), 0))
	twin, err := refill(c, (&Generator{Styles: []Style{Real}}).values(r))
	if err != nil {
		return c // It is beyond the default limits.
	}
	return twin
}

func refill(c ops.Case, values catalog.Values) (ops.Case, error) {
	d := catalog.Open(c)
	for _, form := range d.Forms() {
		d.Put(form.Name, nil)
	}
	return d.Case(values)
}
