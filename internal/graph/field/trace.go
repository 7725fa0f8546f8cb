package field

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// mostLinks bounds the taps along rows and columns, over all layers, of a trace.
	mostLinks = 1 << 22
	// mostAdditions bounds the work of one trace, and with it the memory.
	mostAdditions = 1 << 26
)

// Mode is what the planes of a network show.
type Mode int

// The modes.
const (
	Trace   Mode = iota // what a cell depends on in earlier levels, and reaches in later ones
	Uses                // the paths from each cell to all of a later level
	Overlap             // the paths from the input to each cell
	Padding             // the cells that padding has touched; the overhang of a pool in ceil mode counts
	Mask                // the cells that depend on some painted inputs
)

// Modes has their names.
var Modes = [...]string{"trace", "uses", "overlap", "padding", "mask"}

// Counts reports whether the numbers matter, and not only whether they are 0.
func (m Mode) Counts() bool { return m == Uses || m == Overlap }

// link finds the edges, and the size of each level that they reach.
func (n *Network) link(input reach) {
	anew := reaches{n.Levels[0].value: input}
	for _, l := range n.Graph.Layers {
		for _, node := range l.Nodes {
			r, edges := anew.edgesTo(node)
			anew[node.Output], n.edges = r, append(n.edges, edges...)
		}
	}
	for i := range n.Levels {
		l := &n.Levels[i]
		r := anew.of(l.value)
		if r.isLocal() && max(r.size()[0], r.size()[1]) <= MostCells {
			l.Size = r.size()
		} else {
			l.Untraced = words.Plain(cmp.Or(r.why, r.global, l.Field.Why, "the planes are too large"))
		}
	}
	taps := 0.0
	for _, e := range n.edges {
		taps += e.links[0].bound() + e.links[1].bound()
	}
	if taps > mostLinks {
		n.tooLarge = fmt.Errorf("the network has up to %s taps along its rows and columns, and at most %s "+
			"can be traced; use a smaller input", words.Count(int64(min(taps, mostExact))), words.Count(mostLinks))
	}
}

// Planes follows exact dependencies, with their holes and borders, and returns the paths through each level.
// Trace starts at a cell of a level, Uses at all of that level, and Mask at the painted inputs.
// Global paths are left out, and an Untraced level has none.
func (n *Network) Planes(mode Mode, level int, cell ops.HW, painted map[ops.HW]bool) ([]Paths, error) {
	if mode != Trace && mode != Uses {
		level = 0
	}
	start := n.Levels[level]
	switch {
	case n.tooLarge != nil:
		return nil, n.tooLarge
	case start.Untraced != "":
		return nil, fmt.Errorf("%s cannot be traced: %s", start.Name, start.Untraced)
	}
	paths, b := map[*graph.Value]Paths{}, budget(mostAdditions)
	switch mode {
	case Trace:
		paths[start.value] = block(start.Size, cell, cell)
	case Uses, Overlap:
		paths[start.value] = block(start.Size, ops.HW{}, start.Size)
	case Mask:
		paths[start.value] = scattered(start.Size, painted)
	}
	var earlier map[*graph.Value]Paths
	if level > 0 {
		earlier = n.back(start.value, paths[start.value], &b)
	}
	if mode != Uses {
		n.forward(paths, mode == Padding, &b)
	}
	if b < 0 {
		return nil, errors.New("tracing takes more than " + words.Count(mostAdditions) + " steps; use a smaller input")
	}
	planes := make([]Paths, len(n.Levels))
	for i, l := range n.Levels {
		switch {
		case i < level:
			planes[i] = earlier[l.value]
		case mode == Padding || mode == Mask:
			planes[i] = paths[l.value].Set()
		default:
			planes[i] = paths[l.value]
		}
	}
	return planes, nil
}

// back counts the paths from every value to some cells of one.
func (n *Network) back(end *graph.Value, cells Paths, b *budget) map[*graph.Value]Paths {
	paths := map[*graph.Value]Paths{end: cells}
	for _, e := range slices.Backward(n.edges) {
		paths[e.from] = paths[e.from].plus(e.carry(paths[e.to], true, b), b)
	}
	return paths
}

// forward carries paths on to every later value. With fromPadding, more start at each tap on padding.
func (n *Network) forward(paths map[*graph.Value]Paths, fromPadding bool, b *budget) {
	for _, e := range n.edges {
		paths[e.to] = paths[e.to].plus(e.carry(paths[e.from], false, b), b)
		if fromPadding {
			paths[e.to] = paths[e.to].plus(e.padded(), b)
		}
	}
}
