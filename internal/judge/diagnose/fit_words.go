package diagnose

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
)

// mostListed is how many items a text lists.
const mostListed = 6

// is reports whether one of a candidate's weights may be some value.
func (f *fitter) is(c *candidate, k int, value float64) bool {
	return math.Abs(c.weights[k]-value) <= f.doubt(c, k)
}

// value returns one of a candidate's weights, in no more digits than are known.
func (f *fitter) value(c *candidate, k int) float64 {
	if f.is(c, k, 0) {
		return 0
	}
	return roundest(c.weights[k], max(f.doubt(c, k)/2, 5e-4*math.Abs(c.weights[k])))
}

// weight is weight number k of a filter.
type weight struct{ filter, k int }

// changes lists the weights from one k up to another that differ from the layer's own.
func (f *fitter) changes(found []*candidate, from, to int) (all []weight) {
	for filter, c := range found {
		for k := from; k < to; k++ {
			if !f.is(c, k, f.weights[filter][k]) {
				all = append(all, weight{filter, k})
			}
		}
	}
	return all
}

// common returns the u for which all of some weights are own + u·unit(own), if there is one.
func (f *fitter) common(found []*candidate, some []weight, unit func(own float64) float64) (u float64, ok bool) {
	least, most := math.Inf(-1), math.Inf(1)
	for _, w := range some {
		own, doubt := f.weights[w.filter][w.k], f.doubt(found[w.filter], w.k)
		change, step := found[w.filter].weights[w.k]-own, unit(own)
		if step == 0 && math.Abs(change) > doubt {
			return 0, false
		}
		if step != 0 {
			least, most = max(least, change/step-doubt/math.Abs(step)), min(most, change/step+doubt/math.Abs(step))
		}
	}
	return (least + most) / 2, least <= most && !math.IsInf(most-least, 0)
}

// factorOf returns the factor by which all of some weights differ from the layer's own, if there is one.
func (f *fitter) factorOf(found []*candidate, some []weight) (factor float64, ok bool) {
	u, ok := f.common(found, some, func(own float64) float64 { return own })
	for _, simple := range []float64{0, roundest(1+u, 0.3*math.Abs(1+u)), roundest(1+u, 1e-3*math.Abs(u))} {
		if ok && !slices.ContainsFunc(some, func(w weight) bool {
			return !f.is(found[w.filter], w.k, simple*f.weights[w.filter][w.k])
		}) {
			return simple, true
		}
	}
	return roundest(1+u, 1e-4*min(math.Abs(u), math.Abs(1+u))), ok
}

// listed names some things by their numbers, as in "filters 1 and 3" or "input channels 4 to 7".
func listed(noun string, numbers []int, spell func(int) string) string {
	count := len(numbers)
	switch {
	case count == 1:
		return noun + " " + spell(numbers[0])
	case count > 2 && numbers[count-1]-numbers[0] == count-1:
		return fmt.Sprintf("%ss %s to %s", noun, spell(numbers[0]), spell(numbers[count-1]))
	}
	var names []string
	for _, n := range numbers[:min(count, mostListed)] {
		names = append(names, spell(n))
	}
	if count > mostListed {
		names = append(names, fmt.Sprint(count-mostListed, " more"))
	}
	return noun + "s " + strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}

func number(n int) string { return fmt.Sprint(n) }

// filterNoun is what has one bias.
func (f *fitter) filterNoun() string {
	switch {
	case f.origin.is(catalog.Convolution):
		return "filter"
	case f.origin.is(catalog.Matrix):
		return "column"
	}
	return "channel"
}

// where names the filters, input channels and taps to which some weights keep. It is empty if they are all over.
func (f *fitter) where(some []weight) string {
	taps, filters, channels, places := f.window.Len(), map[int]bool{}, map[int]bool{}, map[int]bool{}
	for _, w := range some {
		filters[w.filter] = true
		if w.k < f.terms() {
			channels[w.k/taps], places[w.k%taps] = true, true
		}
	}
	var parts []string
	note := func(noun string, set map[int]bool, all int, spell func(int) string) {
		if 0 < len(set) && len(set) < all {
			parts = append(parts, listed(noun, slices.Sorted(maps.Keys(set)), spell))
		}
	}
	note("tap", places, taps, func(tap int) string { return words.List(f.window.Index(tap)) })
	note("input channel", channels, f.depth, number)
	// Nothing is known of a filter that is clamped throughout.
	known := slices.DeleteFunc(identity(len(f.weights)), func(i int) bool { return len(f.live[i]) == 0 && !filters[i] })
	note(f.filterNoun(), filters, len(known), number)
	if len(parts) == 0 {
		return ""
	}
	return " in " + strings.Join(parts, " of ")
}

// examples gives the first of some weights' values, and the layer's own.
func (f *fitter) examples(found []*candidate, some []weight) string {
	var theirs, own []string
	for _, w := range some[:min(len(some), 4)] {
		theirs = append(theirs, fmt.Sprint(f.value(found[w.filter], w.k)))
		own = append(own, fmt.Sprintf("%.4g", f.weights[w.filter][w.k]))
	}
	if len(some) > len(own) {
		theirs, own = append(theirs, "…"), append(own, "…")
	}
	return strings.Join(theirs, ", ") + ", not " + strings.Join(own, ", ")
}

// biases lists every filter's bias.
func (f *fitter) biases() (all []weight) {
	for filter := range f.weights {
		all = append(all, weight{filter, f.terms()})
	}
	return all
}

func (f *fitter) describeBias(found []*candidate) (text, fix string) {
	k, all := f.terms(), f.biases()
	changed := f.changes(found, k, k+1)
	if len(changed) == 0 {
		changed = all
	}
	fix = f.origin.biasFix()
	if catalog.TensorsOf(f.origin.Case)["bias"] == nil {
		return "a bias is added" + f.where(changed) + ", though the layer has none: " + f.examples(found, changed),
			f.origin.advise("leave the bias out", how{PyTorch: "bias=False", Keras: "use_bias=False"})
	}
	if factor, ok := f.factorOf(found, changed); ok && (len(changed) > 1 || factor == 0) {
		return "the bias is " + scaledBy(factor) + f.where(changed), fix
	}
	if u, ok := f.common(found, all, func(float64) float64 { return 1 }); ok && len(all) > 1 {
		return fmt.Sprintf("every bias is off by %+.4g", u), fix
	}
	if !slices.ContainsFunc(found, func(c *candidate) bool { return !f.is(c, k, f.weights[0][k]) }) {
		return fmt.Sprintf("the bias of %s 0 is used for all", f.filterNoun()), fix
	}
	fits := func(filter, source int) bool { return f.is(found[filter], k, f.weights[source][k]) }
	moved := slices.DeleteFunc(identity(len(found)), func(filter int) bool {
		return fits(filter, filter) && len(f.live[filter]) > 0
	})
	slices.SortStableFunc(moved, func(a, b int) int { return len(f.live[b]) - len(f.live[a]) })
	if order := matching(len(found), moved, fits); order != nil && len(moved) > 1 {
		return "the bias's values are " + nameOrder(order), fix
	}
	return "the bias has other values" + f.where(changed) + ": " + f.examples(found, changed), fix
}

// scaledBy says what a factor does.
func scaledBy(factor float64) string {
	if name, ok := map[float64]string{0: "zero", -1: "negated", 2: "doubled"}[factor]; ok {
		return name
	}
	return fmt.Sprintf("multiplied by %g", factor)
}

const reloadWeights = "load this layer's weights again, and compare them with the original's"

// describeGains is for a gain and a shift of each filter.
func (f *fitter) describeGains(found []*candidate) (text, fix string) {
	terms, noun := f.terms(), "weights are"
	fix = "if a BatchNorm is folded in, check g = γ/√(σ²+ε), w·g and (b−μ)·g+β, with the original's ε" +
		"; or else " + reloadWeights
	if !f.origin.is(catalog.Convolution | catalog.Matrix) {
		noun = "scale is"
		fix = f.origin.advise("load the scale, the bias and any statistics again, each by its name", how{
			PyTorch: "weight, bias, running_mean, running_var",
			Keras:   "set_weights takes [gamma, beta, moving_mean, moving_variance]",
		})
	}
	var largest []weight // of each filter whose gain is known, and not 1
	least, most := math.Inf(1), math.Inf(-1)
	for filter, own := range f.weights {
		k := 0
		for i, w := range own[:terms] {
			if math.Abs(w) > math.Abs(own[k]) {
				k = i
			}
		}
		if !f.is(found[filter], k, own[k]) {
			gain, _ := f.factorOf(found, []weight{{filter, k}})
			largest, least, most = append(largest, weight{filter, k}), min(least, gain), max(most, gain)
		}
	}
	shifted := f.changes(found, terms, terms+1)
	where := f.where(f.biasesOf(largest))
	switch factor, uniform := f.factorOf(found, largest); {
	case uniform:
		text = fmt.Sprintf("the %s %s%s", noun, scaledBy(factor), where)
		if same, ok := f.factorOf(found, slices.Concat(largest, shifted)); ok && same == factor && shifted != nil {
			return text + ", and so is the bias", fix
		}
	case largest == nil:
		text = fmt.Sprintf("the %s scaled by too little to tell", noun)
	default:
		text = fmt.Sprintf("the %s multiplied by a gain for each %s%s, from %g to %g",
			noun, f.filterNoun(), where, least, most)
	}
	if shifted != nil {
		text += ", and the bias is shifted, as by a BatchNorm with other values"
		if f.Port == PyTorch && f.origin.is(catalog.Convolution|catalog.Matrix) {
			epsilon := "give the BatchNorm the original's ε, as in eps=1e-3 for Keras's default"
			statistics := "call model.eval(), and load the BatchNorm's running_mean and running_var"
			likely, other := statistics, epsilon
			if least > 1 { // Too small an ε makes every gain larger than 1.
				likely, other = epsilon, statistics
			}
			fix = "in PyTorch, " + likely + "; or " + other + "; or else " + reloadWeights
		}
	}
	return text, fix
}

// biasesOf returns the biases of the filters of some weights.
func (f *fitter) biasesOf(some []weight) (biases []weight) {
	for _, w := range some {
		biases = append(biases, weight{w.filter, f.terms()})
	}
	return biases
}

// describeChanges says which weights differ, and how. If a noun is given, each such thing has a gain.
func (f *fitter) describeChanges(noun string) func([]*candidate) (text, fix string) {
	return func(found []*candidate) (text, fix string) {
		changed := f.changes(found, 0, f.terms())
		where := f.where(changed)
		factor, scaled := f.factorOf(found, changed)
		switch {
		case len(changed) == 0:
			text = "the weights differ, though the output does not tell which"
		case len(changed) == 1:
			text = fmt.Sprintf("the weight%s is %s", where, f.examples(found, changed))
		case scaled:
			text = fmt.Sprintf("the weights are %s%s", scaledBy(factor), where)
		case noun != "":
			text = fmt.Sprintf("the weights are multiplied by a gain for each %s%s", noun, where)
		default:
			text = fmt.Sprintf("%d of %d weights have other values%s, off by up to %.3g%% of the largest: %s", len(changed),
				len(found)*f.terms(), where, 100*f.largestChange(found, changed), f.examples(found, changed))
		}
		if shifted := f.changes(found, f.terms(), f.terms()+1); shifted != nil {
			text += "; the bias differs too" + f.where(shifted)
		}
		fix = reloadWeights
		if scaled && factor == 0 {
			fix += "; if they agree, check the bounds of the loops over taps and channels"
		}
		return text, fix
	}
}

// largestChange returns the most by which some weights differ, as a share of the layer's largest.
func (f *fitter) largestChange(found []*candidate, some []weight) float64 {
	var change, largest float64
	for _, w := range some {
		change = max(change, math.Abs(found[w.filter].weights[w.k]-f.weights[w.filter][w.k]))
	}
	for _, own := range f.weights {
		largest = max(largest, slices.Max(own[:f.terms()]), -slices.Min(own[:f.terms()]))
	}
	return change / largest
}

// describeFree is for weights that were all solved for.
func (f *fitter) describeFree(found []*candidate) (text, fix string) {
	if order := f.recoveredOrder(found); order != nil && f.changes(found, f.terms(), f.terms()+1) == nil {
		return f.describeOrder("input channel", order)
	}
	return f.describeChanges("")(found)
}
