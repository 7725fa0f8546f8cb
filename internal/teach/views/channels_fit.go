package views

import (
	"fmt"
	"image"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

// sight is how much of a layer a frame shows, and how.
type sight struct {
	counts [4]int
	size   image.Point // of the body, in cells
	arrangement
}

// arrangement is a way of laying out a group.
type arrangement uint8

const (
	upright       arrangement = iota
	turned                    // rows and columns are exchanged
	outputsBeside             // in a row of their own, which suits outputs that are much larger than the kernel
	outputsUnder
)

// arrangements returns those that suit the layer, the plainest first.
func (v *channels) arrangements() []arrangement {
	switch {
	case v.IsSignal():
		return []arrangement{turned}
	case v.hasLanes():
		return []arrangement{upright, turned}
	}
	return []arrangement{upright, outputsBeside, outputsUnder}
}

// The counts of a sight. The channels and the filters are those of one group.
const (
	channelCount = iota
	filterCount
	sliceCount
	groupCount
)

// whole returns the counts of everything.
func (v *channels) whole() [4]int {
	slices := max(v.slicesOf("input").len(), v.slicesOf("kernel").len(), v.slicesOf("output").len())
	return [4]int{v.channelsOf(0).len(), v.filtersOf(0).len(), slices, v.Geometry.Groups}
}

func (d *channelFrame) group() int { return d.filter / d.filtersOf(0).len() }

func (d *channelFrame) shownGroups() span {
	return span{0, d.Geometry.Groups}.around(d.group(), d.counts[groupCount])
}

// shown returns the channels and the filters of a group that are in sight.
func (d *channelFrame) shown(group int) (channels, filters span) {
	channels = d.channelsOf(group * d.filtersOf(0).len())
	filters = d.filtersOf(channels.first)
	return channels.around(channels.first+d.channel%channels.len(), d.counts[channelCount]),
		filters.around(filters.first+d.filter%filters.len(), d.counts[filterCount])
}

// shownSlices returns those around the cursor's, or around the ones that its output reads.
func (d *channelFrame) shownSlices(tensor string) span {
	centre := d.slice
	if read := d.Slices([]int{0, 0, d.slice}); tensor != "output" && len(read) > 0 {
		middle := read[(len(read)-1)/2]
		centre = map[string]int{"input": middle.Input, "kernel": middle.Tap}[tensor]
	}
	if tensor == d.tensor && tensor != "output" {
		centre = d.depth
	}
	count := d.counts[sliceCount]
	if tensor == "output" && d.Deep != nil && count < d.whole()[sliceCount] {
		count = max(count-d.Deep.Window+1, 1) // The room goes first to the slices that one output reads.
	}
	return d.slicesOf(tensor).around(centre, count)
}

// fit chooses the frame's sight.
func (d *channelFrame) fit(room image.Point) {
	known, ok := d.sights.Load(room)
	if !ok {
		known, _ = d.sights.LoadOrStore(room, d.sightFor(room))
	}
	d.sight = known.(sight)
	d.spareRows = room.Y - d.size.Y
}

// sightFor chooses the arrangement that shows more, or else the one that leaves the cells clearly larger.
func (v *channels) sightFor(room image.Point) (best sight) {
	// The choice must not change as the cursor moves, so it is made without the cursor's marks and numbers.
	trial := &channelFrame{channels: v, focus: v.nearest(focus{tensor: "output"}), relate: unrelated}
	const ample, clearly = 1.75, 1.15 // a scale that is as good as any larger, and a gain that counts
	most, largest := -1, 0.0
	for _, a := range v.arrangements() {
		trial.grow(room, a)
		scale := min(float64(room.X)/float64(trial.size.X), float64(room.Y)/float64(trial.size.Y))
		scale = min(scale, ample)
		shows := 0
		if scale >= 1 {
			shows = ops.Shape(trial.counts[:]).Len()
		}
		if shows > most || shows == most && scale > largest*clearly {
			most, largest, best = shows, scale, trial.sight
		}
	}
	return best
}

// grow shows everything if it can. Otherwise it adds to each count in turn, while there is room.
func (d *channelFrame) grow(room image.Point, a arrangement) {
	const most, mostPlanes = 16, 400 // however large the room
	d.sight = sight{counts: [4]int{1, 1, 1, 1}, arrangement: a}
	d.size = d.widths.cells(d.body())
	room = image.Pt(max(room.X, d.size.X), max(room.Y, d.size.Y))
	all := d.whole()
	try := func(counts [4]int) bool {
		before := d.counts
		for i := range counts {
			counts[i] = min(counts[i], all[i], most)
		}
		if counts == before || ops.Shape(counts[:]).Len() > mostPlanes {
			return false
		}
		d.counts = counts
		if larger := d.widths.cells(d.body()); larger.X <= room.X && larger.Y <= room.Y {
			d.size = larger
			return true
		}
		d.counts = before
		return false
	}
	if try(all) {
		return
	}
	if d.Deep != nil {
		try([4]int{1, 1, d.Deep.Window, 1})
	}
	for grew := true; grew; {
		grew = false
		for i := range d.counts {
			more := d.counts
			more[i]++
			grew = try(more) || grew
		}
	}
}

// leftOut says which planes are in sight, unless all are.
func (d *channelFrame) leftOut() (notes []string) {
	var shown []string
	add := func(some span, noun string, all int) {
		if some.len() < all {
			shown = append(shown, some.named(noun)+" of "+words.Count(all))
		}
	}
	g, all := d.Geometry, d.whole()
	add(span{d.image, d.image + 1}, "image", g.Batch)
	if all[channelCount] == 1 {
		add(d.shownGroups(), "channel", g.Channels)
	} else {
		add(d.shownGroups(), "group", g.Groups)
	}
	channels, filters := d.shown(0)
	if g.Groups == 1 {
		add(channels, "channel", g.Channels)
		add(filters, "filter", g.Filters)
	}
	for i, noun := range []string{"channels", "filters"} {
		if g.Groups > 1 && d.counts[i] < all[i] {
			shown = append(shown, fmt.Sprintf("%d of each one's %d %s", d.counts[i], all[i], noun))
		}
	}
	if d.counts[sliceCount] < all[sliceCount] {
		shown = append(shown, "at most "+words.Plural(d.counts[sliceCount], "slice")+" of each")
	}
	if shown != nil {
		notes = append(notes, "Showing "+d.prefix+strings.Join(shown, ", ")+".")
	}
	if d.isFast {
		notes = append(notes, "The layer is large, so fast computed its output; the sums are ref's.")
	}
	if d.Flipped {
		notes = append(notes, "The filters are turned by 180°, as they meet the window.")
	}
	return notes
}
