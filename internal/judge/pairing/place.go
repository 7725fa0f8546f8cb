package pairing

import (
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/graph"
)

// costOfPlace weighs what a tensor's name and its place in the dump say of a reading.
func (s *search) costOfPlace(r reading) float64 {
	cost := -affinity(r.tensor.Name, r.value)
	if s.isShuffled() {
		return cost
	}
	isFirst, isLast := r.tensor.place == 0, r.tensor.place == len(s.tensors)-1
	if isFirst && r.value.Node == nil || isLast && slices.Contains(s.graph.Outputs, r.value) {
		cost -= 2
	}
	return cost + 4*float64(min(s.inversions(r.tensor, r.value), 2))
}

// inversions counts the pairs that the dump has on the wrong side of a tensor, if that is a value. Branches may run in
// any order, so only those count that it depends on, or that depend on it. Inputs and outputs are often saved apart.
func (s *search) inversions(t *tensor, value *graph.Value) (count int) {
	for v, m := range s.pairs {
		isBefore := m.tensor.place < t.place
		if s.isInner(v) && (isBefore && s.precedes(value, v) || !isBefore && s.precedes(v, value)) {
			count++
		}
	}
	return count
}

// disorder counts the inversions that are evidence: those of an inner value, in a dump that has an order.
func (s *search) disorder(t *tensor, v *graph.Value) int {
	if s.isShuffled() || !s.isInner(v) {
		return 0
	}
	return s.inversions(t, v)
}

// isShuffled reports whether the dump is plainly not in the order of computing. The safetensors library,
// for one, sorts by name, which tells an order only if the names are numbered.
func (s *search) isShuffled() bool {
	if s.shuffled || s.judgedAt == len(s.pairs) {
		return s.shuffled
	}
	s.judgedAt = len(s.pairs)
	var last *graph.Value
	steps, back := 0, 0
	for _, t := range s.tensors {
		if t.pair == nil || t.pair.by == ByOrder {
			continue
		}
		if last != nil && s.precedes(t.pair.value, last) {
			back++
		}
		last, steps = t.pair.value, steps+1
	}
	const stepsPerSlip = 8
	s.shuffled = back > 1 && back*stepsPerSlip > steps
	return s.shuffled
}

// isSortedByName reports whether several names are in the order of the alphabet, and not for a number that leads them.
func isSortedByName(tensors []*tensor) bool {
	var names, stems []string
	for _, t := range tensors {
		names, stems = append(names, t.Name), append(stems, digitsOn.ReplaceAllString(t.Name, ""))
	}
	const fewest = 4 // fewer are often so by chance
	return len(names) >= fewest && slices.IsSorted(stems) && len(slices.Compact(stems)) >= fewest-1
}

var (
	digitsOn      = regexp.MustCompile(`[0-9].*`)
	leadingNumber = regexp.MustCompile(`^[0-9]+[^0-9A-Za-z]`)
	notLetters    = regexp.MustCompile(`[^a-z]+`)
	punctuation   = regexp.MustCompile(`[^a-z0-9]+`)
)

// affinity is the evidence in a port's name: much if it is the model's but for punctuation and a number that leads it,
// as a file's name must be, and a little if it tells the operator.
func affinity(name string, v *graph.Value) float64 {
	bare := func(name string) string { return punctuation.ReplaceAllString(strings.ToLower(name), "") }
	if own := bare(v.Name); own == bare(name) || own == bare(leadingNumber.ReplaceAllString(name, "")) {
		return 3
	}
	op := "input"
	if v.Node != nil {
		op = notLetters.ReplaceAllString(strings.ToLower(v.Node.Layer.Op), "")
	}
	const shortest = 3
	for _, word := range notLetters.Split(strings.ToLower(name), -1) {
		if len(word) >= shortest && (strings.HasPrefix(op, word) || strings.HasPrefix(word, op)) {
			return 1.5
		}
	}
	return 0
}

// ancestry tells which values depend on which. Each has a place, and a bit at the place of each that it depends on.
type ancestry struct {
	place map[*graph.Value]int
	above []big.Int
}

func ancestryOf(values []*graph.Value) ancestry {
	a := ancestry{map[*graph.Value]int{}, make([]big.Int, len(values))}
	for i, v := range values {
		a.place[v] = i
		for _, source := range sourcesOf(v) {
			row, j := &a.above[i], a.place[source]
			row.SetBit(row, j, 1).Or(row, &a.above[j])
		}
	}
	return a
}

// precedes reports whether later depends on v.
func (a ancestry) precedes(v, later *graph.Value) bool {
	return a.above[a.place[later]].Bit(a.place[v]) == 1
}
