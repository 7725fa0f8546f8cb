package diagnose

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/ops"
)

// run is a row, a plane or another stretch of memory that spans the axes after one.
type run struct {
	name   string
	length int
	// inner is the length of the runs that it is made of, and count is how many make up the next larger one.
	inner, count int
}

// runsOf lists the runs of a shape whose axes may have letters.
func runsOf(shape ops.Shape, letters string) (runs []run) {
	strides := shape.Strides()
	for axis := len(shape) - 2; axis >= 0; axis-- {
		if shape[axis] == 1 || strides[axis] == 1 {
			continue
		}
		name := [...]string{"rows", "planes", "blocks"}[min(len(shape)-2-axis, 2)]
		if len(letters) == len(shape) {
			name = map[byte]string{'n': "images", 'c': "planes", 'd': "slices", 'h': "rows", 'w': "pixels"}[letters[axis]]
		}
		runs = append(runs, run{name, strides[axis], strides[axis+1], shape[axis]})
	}
	return runs
}

// pitch is a step between runs. Its key says how it follows from their length.
type pitch struct {
	step int
	key  string
}

// usualPitches are those of alignment, and of one cell too many or too few.
func (r run) usualPitches() (all []pitch) {
	for _, multiple := range []int{4, 8, 16} {
		all = append(all, pitch{intmath.RoundUp(r.length, multiple), fmt.Sprint("aligned to ", multiple)})
	}
	return append(all, pitch{r.length + r.inner, "one more"}, pitch{r.length - r.inner, "one fewer"})
}

// rarerPitches add other alignments, a border, and the length of the neighbouring axis.
func (r run) rarerPitches() (all []pitch) {
	steps := []int{r.count * r.inner}
	for _, multiple := range []int{2, 4, 8, 16, 32, 64, 128} {
		steps = append(steps, intmath.RoundUp(r.length, multiple), intmath.RoundUp(r.length/r.inner, multiple)*r.inner)
	}
	for extra := -2; extra <= 8; extra++ {
		steps = append(steps, r.length+extra, r.length+extra*r.inner)
	}
	for _, step := range steps {
		if !slices.ContainsFunc(r.usualPitches(), func(p pitch) bool { return p.step == step }) {
			all = append(all, pitch{step: step})
		}
	}
	return all
}

func usualPitch(v *variant, add variants) { otherPitch(v, add, run.usualPitches) }

func solvePitch(s *search, add variants) { otherPitch(s.origin, add, run.rarerPitches) }

func otherPitch(v *variant, add variants, pitches func(run) []pitch) {
	shape := v.output().Shape
	if v.goal != nil && !slices.Equal(v.goal, shape) {
		return
	}
	each := func(of ops.Shape, visit func(r run, step int, offer func(next *variant, way, rest string))) {
		for _, r := range runsOf(of, v.axes()) {
			seen := map[int]bool{r.length: true}
			fix := fmt.Sprintf("let the writer and the reader agree on the step between %s, which is %d elements when "+
				"they are packed; if a buffer is padded for alignment, skip the padding, in the dump too", r.name, r.length)
			for _, p := range pitches(r) {
				if p.step < 1 || seen[p.step] {
					continue
				}
				seen[p.step] = true
				visit(r, p.step, func(next *variant, way, rest string) {
					way = fmt.Sprintf(way, r.name)
					add(next.keyed(way+p.key+rest), fmt.Sprintf("%s %d elements apart, not %d%s", way, p.step, r.length, rest), fix)
				})
			}
		}
	}
	each(shape, func(r run, step int, offer func(*variant, string, string)) {
		offer(v.moved(func(at []int) []int {
			offset := shape.Offset(at...)
			number := min(offset/step, shape.Len()/r.length-1) // Of runs that overlap, the later is kept.
			if within := offset - number*step; within < r.length {
				return shape.Index(number*r.length + within)
			}
			return nil
		}), "the output's %s are written", "")
	})
	x := v.Inputs[0]
	each(x.Spec().Shape, func(r run, step int, offer func(*variant, string, string)) {
		const read = "the input's %s are read"
		all := func(number int) int { return number * step }
		alone := func(number int) int { return number/r.count*r.count*r.length + number%r.count*step }
		offer(v.withInput(readAt(x, r.length, all, false)), read, "")
		several := r.count*r.length < x.Spec().Shape.Len()
		if several {
			offer(v.withInput(readAt(x, r.length, alone, false)), read, ", from the right start of each larger block")
		}
		if step > r.length && v.goal != nil {
			offer(v.withInput(readAt(x, r.length, all, true)), read, ", and past its end it starts again")
			offer(v.withInput(writtenAt(x, r.length, step)), "the input is read as packed, but its %s lie", "")
		}
	})
}

// readAt returns t with each run taken from another start. Past t's end lie zeros, or t again.
func readAt(t ops.AnyTensor, length int, start func(number int) int, wraps bool) ops.AnyTensor {
	result, to, from, size := blankLike(t)
	for number := range len(to) / size / length {
		target, first := to[number*length*size:][:length*size], start(number)*size
		if wraps {
			first %= len(from)
		}
		if copied := copy(target, from[min(first, len(from)):]); wraps {
			copy(target[copied:], from)
		}
	}
	return result
}

// writtenAt returns the start of a buffer of zeros into which t's runs were written a step apart.
func writtenAt(t ops.AnyTensor, length, step int) ops.AnyTensor {
	result, to, from, size := blankLike(t)
	for number := 0; number*step*size < len(to); number++ {
		copy(to[number*step*size:], from[number*length*size:][:length*size])
	}
	return result
}

// blankLike returns zeros like t, the bytes of both, and the size of an element.
func blankLike(t ops.AnyTensor) (result ops.AnyTensor, to, from []byte, size int) {
	rawmem.MakeRoom(t.Spec().Shape)
	result, _ = ops.New(t.Spec()) // The spec is a valid tensor's.
	to, from = rawmem.Bytes(result), rawmem.Bytes(t)
	return result, to, from, len(from) / t.Spec().Shape.Len()
}
