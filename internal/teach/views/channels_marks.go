package views

import (
	"fmt"
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// linker gives the link of each cell of a plane that takes part in the selection.
type linker func(at image.Point) (link int, ok bool)

// relation says what the cursor has to do with a plane: its links, or nil, and a box to draw around them.
type relation func(plane focus) (linker, image.Rectangle)

func unrelated(focus) (linker, image.Rectangle) { return nil, image.Rectangle{} }

// relateOutput links the terms of the traced output.
func (d *channelFrame) relateOutput(plane focus) (linker, image.Rectangle) {
	if plane.filter != d.filter && plane.tensor != "input" {
		return nil, image.Rectangle{}
	}
	if plane.tensor == "output" {
		return func(at image.Point) (int, bool) { return 0, at == d.at && plane.slice == d.slice }, image.Rectangle{}
	}
	links, box := map[image.Point]int{}, image.Rectangle{}
	read, first := d.Slices(d.index(d.focus)), d.channelsOf(d.filter).first
	for _, term := range d.cell.Ordered {
		var slice explain.Slice
		if first+term.Depth != plane.channel {
			continue
		}
		if d.Deep != nil {
			slice = read[term.Slice]
		}
		at, depth := term.Point, slice.Input
		if plane.tensor == "kernel" {
			at, depth = image.Pt(term.Tap[1], term.Tap[0]), slice.Tap
		}
		if depth == plane.depth {
			links[at], box = term.Link, box.Union(explain.Unit(at))
		}
	}
	return func(at image.Point) (int, bool) {
		link, ok := links[at]
		return link, ok
	}, box
}

// relateInput links the copies of the input under the cursor, the weights that meet it and the outputs that it feeds.
func (d *channelFrame) relateInput() (relation, string) {
	own := d.plane(d.focus)
	source := own.Source(d.at)
	var reach [2]explain.Reach
	for axis, position := range []int{d.at.Y, d.at.X} {
		switch {
		case !d.Slides():
			reach[axis] = d.Stamp(axis, position)
		case source == nil:
			reach[axis] = d.Reach(axis, []int{position})
		default:
			reach[axis] = d.Reach(axis, d.Copies(axis, source[len(source)-2+axis]))
		}
	}
	isCopy := func(plane focus) bool {
		return source != nil && slices.Equal(d.plane(plane).Source(plane.at), source)
	}
	fed, taps := d.slicesMeeting(func(slice explain.Slice) bool {
		other := d.focus
		other.depth = slice.Input
		return other == d.focus || isCopy(other)
	})
	box, reached := d.Reached(reach[0], reach[1])
	uses := func(axis, tap int) bool {
		return slices.ContainsFunc(reach[axis].Readings, func(r explain.Reading) bool { return r.Tap == tap })
	}
	filters := d.filtersOf(d.channel)
	relate := func(plane focus) (linker, image.Rectangle) {
		switch {
		case plane.tensor == "output" && filters.holds(plane.filter) && fed[plane.slice]:
			return reached, box
		case plane.tensor == "kernel" && plane.channel == d.channel && taps[plane.depth]:
			return func(at image.Point) (int, bool) {
				return d.Link(at), uses(0, at.Y) && uses(1, at.X)
			}, image.Rectangle{}
		case plane.tensor == "input" && plane.channel == d.channel && d.Slides():
			return func(at image.Point) (int, bool) {
				plane.at = at
				return 0, isCopy(plane)
			}, image.Rectangle{}
		}
		return nil, image.Rectangle{}
	}
	count := len(reach[0].FirstTap) * len(reach[1].FirstTap) * len(fed)
	cells, outputs := words.Plural(count, "cell"), filters.named("output")
	switch {
	case count == 0:
		return relate, "reaches no output."
	case filters.len() > 1:
		return relate, fmt.Sprintf("reaches %s in each of %s%s.", cells, outputs, d.unlessMasked())
	}
	return relate, fmt.Sprintf("reaches %s of %s alone%s.", cells, outputs, d.unlessMasked())
}

// relateWeight links the inputs that the weight under the cursor multiplies, and the outputs that they add to.
func (d *channelFrame) relateWeight() (relation, string) {
	windows, met := d.Windows(d.at), map[int]bool{0: d.Deep == nil}
	fed, _ := d.slicesMeeting(func(slice explain.Slice) bool {
		met[slice.Input] = met[slice.Input] || slice.Tap == d.depth
		return slice.Tap == d.depth
	})
	onInput := func(at image.Point) (int, bool) {
		window, ok := d.WindowAt(at, d.at, windows)
		return d.Link(d.at), ok && !d.Skips(window)
	}
	onOutput := func(at image.Point) (int, bool) { return d.Link(d.at), at.In(windows) && !d.Skips(at) }
	if !d.Slides() {
		onInput, onOutput = onOutput, onInput
	}
	relate := func(plane focus) (linker, image.Rectangle) {
		switch {
		case plane.tensor == "input" && plane.channel == d.channel && met[plane.depth]:
			return onInput, image.Rectangle{}
		case plane.tensor == "output" && plane.filter == d.filter && fed[plane.slice]:
			return onOutput, image.Rectangle{}
		}
		return nil, image.Rectangle{}
	}
	return relate, fmt.Sprintf("multiplies %s of channel %d, and adds to output %d alone%s.",
		words.Plural(windows.Dx()*windows.Dy()*len(fed), "cell"), d.channel, d.filter, d.unlessMasked())
}

// slicesMeeting returns the output's slices in which some chosen slice is read, and the taps that read it.
func (v *channels) slicesMeeting(chosen func(explain.Slice) bool) (outputs, taps map[int]bool) {
	if v.Deep == nil {
		return map[int]bool{0: true}, map[int]bool{0: true}
	}
	outputs, taps = map[int]bool{}, map[int]bool{}
	for output := range v.Deep.Out {
		for _, slice := range v.Slices([]int{0, 0, output}) {
			if chosen(slice) {
				outputs[output], taps[slice.Tap] = true, true
			}
		}
	}
	return outputs, taps
}

func (v *channels) unlessMasked() string {
	if v.Masked() {
		return ", less those that the mask skips"
	}
	return ""
}
