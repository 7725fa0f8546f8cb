package exam

import (
	"math"
	"slices"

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
	// hidden is the cost of a mistake that gives the right answer. Two that give the same wrong one cost 1.
	hidden = 16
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
	least, gained := math.MaxInt, 0
	for round := range min(max(effort/max(s.work, 1), 1), mostRounds) {
		s.write(round)
		cost := s.cost()
		if cost < least {
			gained = round
		}
		if cost <= least {
			least = cost
			s.keep()
		}
		if least == 0 || round-gained >= patience || round >= freshRounds-1 && s.settled() {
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
	tensors []*madeUp
	asked   []*asked
	work    int
}

// madeUp is a tensor whose numbers are drawn. Its lists go by offset.
type madeUp struct {
	ops.AnyTensor
	choices []int64
	noise   []fill.Noise
	kept    []int64
}

// asked is a cell. Its lists have an entry for each pair of answers.
type asked struct {
	*cell
	equal, keptEqual   []bool // in this round, and in the one that is kept
	everApart          []bool
	unfair, keptUnfair bool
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
		q.addFrozen()
		pairs := (len(q.attempts) + 2) * (len(q.attempts) + 1) / 2
		s.asked = append(s.asked, &asked{
			cell: q, equal: make([]bool, pairs), keptEqual: make([]bool, pairs), everApart: make([]bool, pairs),
		})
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

func (s *search) keep() {
	for _, t := range s.tensors {
		for offset := range t.kept {
			t.kept[offset] = t.Int(offset)
		}
	}
	for _, q := range s.asked {
		copy(q.keptEqual, q.equal)
		q.keptUnfair = q.unfair
	}
}

// cost weighs the pairs of answers that are alike. The guess 0 counts as a mistake.
func (s *search) cost() (cost int) {
	for _, q := range s.asked {
		if !q.compute() {
			return math.MaxInt
		}
		q.unfair = q.hangsOnConvention()
		if q.unfair {
			cost += 4 * hidden
		}
		answers := []float64{q.right(), 0}
		for _, a := range q.attempts {
			answers = append(answers, a.value())
		}
		pair := 0
		for i, a := range answers {
			for _, b := range answers[i+1:] {
				q.equal[pair] = alike(a, b)
				switch {
				case !q.equal[pair]:
					q.everApart[pair] = true
				case i == 0:
					cost += hidden
				default:
					cost++
				}
				pair++
			}
		}
	}
	return cost
}

// settled reports whether the answers that are alike on the kept numbers have been so on all others. Some mistakes
// always agree, as edge and symmetric padding of one cell do.
func (s *search) settled() bool {
	return !slices.ContainsFunc(s.asked, func(q *asked) bool {
		for pair, equal := range q.keptEqual {
			if equal && q.everApart[pair] {
				return true
			}
		}
		return q.keptUnfair
	})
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
