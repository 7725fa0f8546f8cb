package alive

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

// View is a way to draw a network, as --view names it.
type View string

// The views. The first two are a Sheet, and the last is a Border.
const (
	MapsView       View = "maps"
	DifferenceView View = "difference"
	PaddingView    View = "padding"
)

// SideFor returns the side that a view starts on: the port's, or else the first padding mode if it needs another.
func (n *Network) SideFor(view View) (Side, error) {
	switch {
	case !slices.Contains([]View{MapsView, DifferenceView, PaddingView}, view):
		return Own, fmt.Errorf("--view %s: a running network has the views %s, %s and %s",
			words.Quote(string(view)), MapsView, DifferenceView, PaddingView)
	case view != PaddingView && n.HasPort():
		return Port, nil
	case view == MapsView:
		return Own, nil
	case len(n.Paddings) == 0:
		return Own, ErrNoPadding
	}
	return n.Paddings[0], nil
}

// Padding returns the side of a padding mode's name.
func (n *Network) Padding(name string) (Side, error) {
	var names []string
	for mode := ops.PadConstant; mode <= ops.PadWrap; mode++ {
		names = append(names, mode.String())
	}
	switch {
	case !slices.Contains(names, name):
		return Own, fmt.Errorf("%s is no padding mode; %s", words.Quote(name), words.Suggest(name, names))
	case len(n.Paddings) == 0:
		return Own, ErrNoPadding
	case !slices.Contains(n.Paddings, Side(name)):
		return Own, fmt.Errorf("%s has %s already; name another mode", n.Name, Side(name).Label())
	}
	return Side(name), nil
}
