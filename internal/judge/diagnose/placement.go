package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

// placement is where the windows lie: one length for each axis.
type placement struct {
	taps, stride ops.Shape
	padding      pads
}

func (v *variant) placement() placement {
	g := v.sizes()
	return placement{g.Taps(), g.Each(func(a window.Axis) int { return a.Stride }), v.pads()}
}

// differences says how a placement differs from v's.
func (v *variant) differences(p placement) string {
	var parts []string
	own := v.placement()
	if !slices.Equal(p.taps, own.taps) {
		parts = append(parts, fmt.Sprintf("the window is %v, not %v", p.taps, own.taps))
	}
	if !slices.Equal(p.stride, own.stride) {
		parts = append(parts, fmt.Sprintf("the stride is %v, not %v", p.stride, own.stride))
	}
	if theirs := v.withPlacement(p); theirs != nil && !slices.Equal(p.padding, own.padding) {
		parts = append(parts,
			fmt.Sprintf("the padding is %v, not %v", theirs.spellPadding(p.padding), v.spellPadding(own.padding)))
	}
	return strings.Join(parts, "; ")
}

func (v *variant) withPlacement(p placement) *variant {
	settings := []string{"stride", p.stride.String(), "padding", p.padding.String()}
	if !slices.Equal(p.taps, v.sizes().Taps()) {
		settings = append(settings, "window", p.taps.String())
	}
	return v.set(settings...)
}

// lengthRule gives a length for an axis. Its name is what the same mistake in another layer shares.
type lengthRule struct {
	name string
	of   func(a window.Axis) int
}

func fixedLengths(lengths ...int) (rules []lengthRule) {
	for _, n := range lengths {
		rules = append(rules, lengthRule{fmt.Sprint(n), func(window.Axis) int { return n }})
	}
	return rules
}

var (
	tapRules = slices.Concat([]lengthRule{{"own", func(a window.Axis) int { return a.Taps }}},
		fixedLengths(2, 3, 1, 4, 5, 7), []lengthRule{
			{"one more", func(a window.Axis) int { return a.Taps + 1 }},
			{"one fewer", func(a window.Axis) int { return a.Taps - 1 }},
			{"all", func(a window.Axis) int { return a.In }},
		})
	strideRules = slices.Concat([]lengthRule{{"own", func(a window.Axis) int { return a.Stride }}},
		fixedLengths(1, 2, 3, 4), []lengthRule{{"window", func(a window.Axis) int { return a.Taps }}})
)

// paddingRule gives an axis's padding, once its window and its stride are set.
type paddingRule struct {
	name string
	of   func(a window.Axis) [2]int
}

var paddingRules = []paddingRule{
	{"own", func(a window.Axis) [2]int { return [2]int{a.Before, a.After} }},
	{"none", func(window.Axis) [2]int { return [2]int{} }},
	{"half", func(a window.Axis) [2]int { return [2]int{a.Extent() / 2, a.Extent() / 2} }},
	{"same_upper", sameUpper},
	{"same_lower", sameLower},
	{"1", func(window.Axis) [2]int { return [2]int{1, 1} }},
	{"2", func(window.Axis) [2]int { return [2]int{2, 2} }},
	{"one more", func(a window.Axis) [2]int { return [2]int{a.Before + 1, a.After + 1} }},
	{"one fewer", func(a window.Axis) [2]int { return [2]int{max(a.Before-1, 0), max(a.After-1, 0)} }},
	{"twice", func(a window.Axis) [2]int { return [2]int{2 * a.Before, 2 * a.After} }},
	{"only before", func(a window.Axis) [2]int { return [2]int{a.Before, 0} }},
	{"only after", func(a window.Axis) [2]int { return [2]int{0, a.After} }},
	{"full", func(a window.Axis) [2]int { return [2]int{a.Extent() - 1, a.Extent() - 1} }},
}

// sameTotal is the padding that gives ⌈n/s⌉ windows.
func sameTotal(a window.Axis) int { return max(a.Span(intmath.CeilDiv(a.In, a.Stride))-a.In, 0) }

func sameUpper(a window.Axis) [2]int { return [2]int{sameTotal(a) / 2, (sameTotal(a) + 1) / 2} }

func sameLower(a window.Axis) [2]int { return [2]int{(sameTotal(a) + 1) / 2, sameTotal(a) / 2} }

// placementChange is another placement, and how it comes about.
type placementChange struct {
	placement
	key string
	// unlikeliness counts the settings that differ, and one more if the axes are not treated alike.
	unlikeliness int
}

// placements lists the other placements, the likeliest first. A rule acts on all axes, or on one.
func (v *variant) placements() (all []placementChange) {
	own, axes, windows := v.placement(), v.sizes().Axes, tapRules
	if v.get("window") == "" {
		windows = windows[:1] // The kernel's shape says how large it is.
	}
	// A same padding that follows the window and the stride is no further change.
	const following = "following"
	paddings := paddingRules
	if of, same := map[string]func(window.Axis) [2]int{
		"same_upper": sameUpper, "same_lower": sameLower,
	}[v.get("padding")]; same && !v.is(catalog.Transposed) {
		paddings = append([]paddingRule{{following, of}}, paddings...)
	}
	seen := map[string]bool{fmt.Sprint(own): true}
	for only := -1; only < len(axes); only++ {
		for _, taps := range windows {
			for _, stride := range strideRules {
				for _, padding := range paddings {
					p := placement{slices.Clone(own.taps), slices.Clone(own.stride), slices.Clone(own.padding)}
					for i, a := range axes {
						if only == -1 || only == i {
							a.Taps = max(taps.of(a), 1)
							a.Stride = stride.of(a)
							p.taps[i], p.stride[i], p.padding[i] = a.Taps, a.Stride, padding.of(a)
						}
					}
					count := p.changes(own)
					if padding.name == following {
						count = placement{p.taps, p.stride, own.padding}.changes(own)
					}
					if only >= 0 && count > 1 || seen[fmt.Sprint(p)] {
						continue
					}
					seen[fmt.Sprint(p)] = true
					key := fmt.Sprintf("window %s, stride %s, padding %s, axis %d", taps.name, stride.name, padding.name, only)
					all = append(all, placementChange{p, key, count + min(only+1, 1)})
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b placementChange) int { return a.unlikeliness - b.unlikeliness })
	return all
}

func (p placement) changes(own placement) (count int) {
	for _, same := range []bool{
		slices.Equal(p.taps, own.taps), slices.Equal(p.stride, own.stride), slices.Equal(p.padding, own.padding),
	} {
		if !same {
			count++
		}
	}
	return count
}

// mayGive reports whether a placement is worth building: if it may give the output to explain or,
// where there is none, if it is a single change or keeps the output's size.
func (v *variant) mayGive(p placementChange) bool {
	g := v.sizes()
	if v.is(catalog.Transposed) {
		return p.unlikeliness <= 2
	}
	least, most := 1, 1 // cells, with sizes rounded down and up
	for i, a := range g.Axes {
		a.Taps, a.Stride, a.Before, a.After = p.taps[i], p.stride[i], p.padding[i][0], p.padding[i][1]
		room := max(a.Padded()-a.Extent(), 0)
		least, most = least*(room/a.Stride+1), most*(intmath.CeilDiv(room, a.Stride)+1)
	}
	if v.get("ceil_mode") != "true" {
		most = least
	}
	cells := g.Out().Len()
	if v.goal != nil {
		cells = v.goal.Len() * cells / v.output().Shape.Len()
	}
	return least <= cells && cells <= most || p.unlikeliness == 1
}

func (v *variant) placementFix() string {
	own := v.placement()
	what := fmt.Sprintf("use the window %v, the stride %v and the padding %v ([before,after] per axis), "+
		"for an output of %v", own.taps, own.stride, v.spellPadding(own.padding), v.sizes().Out())
	in := how{PyTorch: "stride=" + tuple(own.stride), Keras: "strides=" + tuple(own.stride)}
	if v.is(catalog.Pooling) {
		in[PyTorch] = "kernel_size=" + tuple(own.taps) + ", " + in[PyTorch]
		in[Keras] = "pool_size=" + tuple(own.taps) + ", " + in[Keras]
	}
	if !v.is(catalog.Transposed) {
		for f, padding := range v.paddingIn() {
			in[f] = strings.TrimPrefix(in[f]+", "+padding, ", ")
		}
	} else if v.get("padding") == "same_upper" {
		in[Keras] += `, padding="same"`
	}
	return v.advise(what, in)
}

func otherWindow(v *variant, add variants) {
	own, size, fix := v.placement(), v.sizes().Out(), v.placementFix()
	exchangedAxes(v, add, fix)
	for _, p := range v.placements() {
		if !v.mayGive(p) {
			continue
		}
		next, text := v.withPlacement(p.placement), v.differences(p.placement)
		add(next.keyed(p.key), text, fix)
		if next != nil && p.unlikeliness == 1 && !slices.Equal(next.sizes().Out(), size) {
			add(next.resized(size, 0).keyed(p.key+", own size"), text+", though the output keeps its size", fix)
		}
	}
	if extra := v.get("output_padding"); extra != "" {
		for n := range slices.Max(own.stride) {
			if next := v.set("output_padding", fmt.Sprint(n)); next != nil && next.get("output_padding") != extra {
				add(next, fmt.Sprintf("the output padding is %d, not %s", n, extra), fix)
			}
		}
	}
}

// exchangedAxes tries the height taken for the width: in the settings, and in the input's lengths.
func exchangedAxes(v *variant, add variants, fix string) {
	own, last := v.placement(), len(v.sizes().Axes)-1
	if last < 1 {
		return
	}
	const order = "give the height before the width: "
	seen := map[string]bool{fmt.Sprint(own): true}
	for mask := 7; mask > 0; mask-- {
		p := own
		if mask&1 != 0 && v.get("window") != "" {
			p.taps = exchanged(own.taps, last)
		}
		if mask&2 != 0 {
			p.stride = exchanged(own.stride, last)
		}
		if mask&4 != 0 {
			p.padding = exchanged(own.padding, last)
		}
		if !seen[fmt.Sprint(p)] {
			seen[fmt.Sprint(p)] = true
			add(v.withPlacement(p).keyed(fmt.Sprint("exchanged ", mask)),
				"height and width are exchanged: "+v.differences(p), order+fix)
		}
	}
	spec := v.Inputs[0].Spec()
	if shape := exchanged(spec.Shape, v.rowAxis()+last); !slices.Equal(shape, spec.Shape) {
		add(v.withInput(v.Inputs[0].Reshape(shape, spec.Quantization)).keyed("exchanged lengths"),
			fmt.Sprintf("height and width are exchanged: the input's memory is read as %v, not %v", shape, spec.Shape),
			fmt.Sprintf("%sthe input is %v", order, v.sizes().In()))
	}
}

// exchanged returns a list with an item and the one before it in each other's places.
func exchanged[S ~[]T, T any](list S, i int) S {
	list = slices.Clone(list)
	list[i-1], list[i] = list[i], list[i-1]
	return list
}
