package exam

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// This file decides every student's numbers, which are worked out again when their answers are graded.
// Like fill.Noise it must never change what it gives. Package lesson pins that in testdata/numbers.txt.

const (
	freshRounds = 8   // draw every cell anew
	mostRounds  = 256 // and the later ones draw one cell in so many:
	redrawn     = 6
	patience    = 96 // ends the search after so many rounds that gain nothing
	// effort bounds the rounds times what one takes: a unit for each cell drawn, and termCost for each term asked for.
	effort   = 1 << 21
	termCost = 64

	// Two mistakes that give the same answer cost 1.
	hidden     = 16      // a mistake gives the right answer
	unfair     = 64      // the right answer hangs on a convention
	impossible = 1 << 30 // there is none
)

// Step is a valid case of which some tensors are to be made up.
type Step struct {
	Case ops.Case
	// MadeUp has the noise of each such tensor, by name. Tensors of the same noise get
	// the same number at the same logical index, whatever their shapes.
	MadeUp map[string]fill.Noise
	Asks   bool // for the cell at At
	At     []int
}

// Draw returns the steps' cases with small whole numbers, none of them zero, in the made-up tensors. It climbs toward
// numbers on which each cell's right answer and its mistakes' all differ, and keeps the best that it finds.
func Draw(steps []Step) ([]ops.Case, error) {
	var s search
	cases := make([]ops.Case, len(steps))
	for i, step := range steps {
		var err error
		if cases[i], err = s.add(step); err != nil {
			return nil, err
		}
	}
	gained := 0
	for round := range min(max(effort/max(s.work, 1), 1), mostRounds) {
		s.write(round)
		cost := s.cost(round >= freshRounds)
		if round == 0 || cost < s.keptCost {
			gained = round
		}
		if round == 0 || cost <= s.keptCost {
			s.keep(cost)
		}
		if s.asked == nil || round+1 >= freshRounds && s.keptCost == 0 || round-gained >= patience {
			break
		}
	}
	for _, t := range s.tensors {
		for offset, number := range t.kept {
			t.SetInt(offset, number)
		}
	}
	return cases, nil
}

// search holds the made-up tensors of some steps, and the cells that are asked for.
type search struct {
	tensors  []*madeUp
	asked    []asked
	work     int
	keptCost int
}

// madeUp is a tensor whose numbers are drawn. Its lists go by offset.
type madeUp struct {
	ops.AnyTensor
	choices []int64
	noise   []fill.Noise
	kept    []int64
}

// asked is a cell whose answers are to differ.
type asked struct {
	*cell
	pairs []pair
}

// pair is two answers to one question. Some are always alike, as those of edge and symmetric
// padding of one cell are, so a pair only counts once it has been seen to differ.
type pair struct {
	alike, keptAlike bool // in this round, and on the numbers that are kept
	counts           bool
}

func (s *search) add(step Step) (ops.Case, error) {
	c, err := withOwnData(step.Case)
	if err != nil {
		return c, err
	}
	d, before := catalog.Open(c), len(s.tensors)
	for _, form := range d.Forms() {
		noise, isMadeUp := step.MadeUp[form.Name]
		choices, cells := choicesFor(c, form), form.Spec.Shape.Len()
		if !isMadeUp || choices == nil || cells > mostElements || cells != form.Shape.Len() {
			continue
		}
		tensor, _ := d.Tensor(form.Name)
		t := &madeUp{tensor, choices, make([]fill.Noise, cells), make([]int64, cells)}
		for _, index := range fill.Cells(form.Shape) {
			t.noise[form.Offset(index...)] = fill.Noise(noise.At(index))
		}
		s.tensors, s.work = append(s.tensors, t), s.work+cells
	}
	if !step.Asks || len(s.tensors) == before || !byHand(c) {
		return c, nil
	}
	// A mask has two answers, and a search would give every student the same.
	if q := newCell(c, step.At); q.compute() && q.trace.Combine != ref.CombineAny {
		q.add("", "by guessing", func() float64 { return 0 })
		q.addFrozen()
		pairs := len(q.attempts) * (len(q.attempts) + 1) / 2
		s.asked = append(s.asked, asked{q, make([]pair, pairs)})
		s.work += termCost * len(q.trace.Terms)
	}
	return c, nil
}

// choicesFor lists the numbers that a tensor may hold. There are none for indexes, which stay as they are.
func choicesFor(c ops.Case, form catalog.Form) (choices []int64) {
	upTo := func(most int64) (numbers []int64) {
		for n := range most {
			numbers = append(numbers, n+1)
		}
		return numbers
	}
	var numbers []int64
	switch forward := catalog.Forward(c); {
	case form.Role == catalog.Index:
		return nil
	case form.Role == catalog.Mask || form.Spec.DType == ops.Bool:
		return []int64{0, 0, 1}
	case form.Role == catalog.Weights:
		numbers = []int64{-2, -1, 1, 2, 3}
	case form.Role == catalog.Bias:
		numbers = []int64{-5, -4, -3, -2, -1, 1, 2, 3, 4, 5}
	case form.Role != catalog.Data:
		numbers = upTo(4)
	case form.Name == catalog.Upstream:
		numbers = upTo(9)
	case catalog.Is(forward, catalog.Moving|catalog.Padding) || isMaxPool(forward.Op): // Nothing is added up.
		numbers = upTo(30)
	default:
		numbers = upTo(9)
	}
	zero := int64(form.Spec.Quantization.ZeroPointOf(0))
	least, most := form.Spec.DType.Range()
	for _, n := range numbers {
		for _, code := range []int64{zero + n, zero - n} {
			if least <= code && code <= most {
				choices = append(choices, code)
				break
			}
		}
	}
	return choices
}

func isMaxPool(op ops.Operator) bool {
	switch op.(type) {
	case *ops.MaxPool, *ops.MaxPool2D:
		return true
	}
	return false
}

// write fills the tensors with the kept numbers, of which a round draws some anew.
func (s *search) write(round int) {
	for _, t := range s.tensors {
		for offset, noise := range t.noise {
			number, bits := t.kept[offset], noise.At([]int{round})
			if round < freshRounds || bits>>32%redrawn == 0 {
				number = t.choices[uint32(bits)%uint32(len(t.choices))]
			}
			t.SetInt(offset, number)
		}
	}
}

func (s *search) keep(cost int) {
	s.keptCost = cost
	for _, t := range s.tensors {
		for offset := range t.kept {
			t.kept[offset] = t.Int(offset)
		}
	}
	for _, q := range s.asked {
		for i, p := range q.pairs {
			q.pairs[i].keptAlike = p.alike
		}
	}
}

// cost weighs the pairs of answers that are alike.
// In a hurry it stops as soon as the numbers are worse than those that are kept.
func (s *search) cost(hurry bool) (cost int) {
	for _, q := range s.asked {
		if !q.compute() {
			return impossible
		}
		if q.hangsOnConvention() {
			cost += unfair
		}
		answers, pairs := []float64{q.right()}, q.pairs
		for _, a := range q.attempts {
			if hurry && cost > s.keptCost {
				return cost
			}
			answer := a.value()
			for j, earlier := range answers {
				weight := 1
				if j == 0 {
					weight = hidden
				}
				cost += s.weigh(&pairs[j], alike(earlier, answer), weight)
			}
			answers, pairs = append(answers, answer), pairs[len(answers):]
		}
		if answers[0] == 0 && !q.pairs[0].counts { // It may take long to meet the rare cell that is not 0.
			cost++
		}
	}
	return cost
}

// weigh notes how a pair has come out, and returns its cost.
func (s *search) weigh(p *pair, alike bool, weight int) int {
	p.alike = alike
	switch {
	case alike && p.counts:
		return weight
	case !alike && !p.counts && p.keptAlike:
		s.keptCost += weight
	}
	p.counts = p.counts || !alike
	return 0
}

// hangsOnConvention reports whether the right answer depends on a rule that a student need not know: who wins a
// tie in a max pool, or how a code is rounded if that is not plainly to the nearest.
func (q *cell) hangsOnConvention() bool {
	if q.grad == "" || !isMaxPool(q.forward.Op) {
		return math.Abs(q.unrounded()-q.step("zero point")) > 0.49
	}
	x := q.Inputs[0]
	offset := x.Spec().Shape.Offset(q.at...)
	nudged := func(by float64) float64 { return q.edited(x, []int{offset}, []float64{x.Float(offset) + by}) }
	return nudged(-0.5) != nudged(0.5)
}

// alike reports whether one answer of three digits could stand for both numbers. The
// margin is no round number, so that a processor's last bit does not decide.
func alike(a, b float64) bool {
	if a == math.Trunc(a) && b == math.Trunc(b) {
		return a == b
	}
	return math.Abs(a-b) <= 0.010123*max(math.Abs(a), math.Abs(b))+1e-9
}
