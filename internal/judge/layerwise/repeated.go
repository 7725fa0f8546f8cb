package layerwise

import (
	"errors"
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
)

// mostRepeated is how many changes of one cause are tried on all steps of a kind.
const mostRepeated = 16

// kind is a set of steps that an author ports alike. It names the one that a step is in, or returns "".
type kind func(st *step) string

var kinds = []kind{
	func(st *step) string { return ifStrided(st, "strided") },
	func(st *step) string { return ifStrided(st, "strided "+st.Layer.Op) },
	func(st *step) string { return st.Layer.Op },
}

func isStrided(st *step) bool {
	axes, _ := spatial.Axes(st.Op, st.Inputs[0].Spec)
	return slices.ContainsFunc(axes, func(a window.Axis) bool { return a.Stride > 1 })
}

func ifStrided(st *step, name string) string {
	if isStrided(st) {
		return name
	}
	return ""
}

// repeatedChanges has the changes that apply to every step of a kind.
func (t *trial) repeatedChanges() (queues []*queue) {
	var seen [][]*step
	for _, kindOf := range kinds {
		for _, first := range t.steps {
			name := kindOf(first)
			members := slices.DeleteFunc(slices.Clone(t.steps), func(st *step) bool { return kindOf(st) != name })
			known := slices.ContainsFunc(seen, func(other []*step) bool { return slices.Equal(other, members) })
			if name != "" && len(members) > 1 && !known {
				seen, queues = append(seen, members), append(queues, t.repeatedIn(name, members)...)
			}
		}
	}
	return queues
}

// repeatedIn tries the neighbours of some members on them all. A member may lack a change, as a
// 1×1 convolution lacks another padding, so one of each shape of kernel lists its own.
func (t *trial) repeatedIn(name string, members []*step) (queues []*queue) {
	forms, keys := map[string]bool{}, map[string]bool{}
	having := map[string][]*step{} // the members that a cause fits
	for _, st := range members {
		for id := range diagnose.Ranks(st.asCase(t.own)) {
			having[id] = append(having[id], st)
		}
	}
	for _, st := range members {
		sizes, _ := spatial.Of(st.Op, st.Inputs[0].Spec)
		form := fmt.Sprint(st.Op.Name(), sizes.Taps(), st.Weights["Bias"] != nil)
		if forms[form] {
			continue
		}
		forms[form] = true
		for id, rank := range diagnose.Ranks(st.asCase(t.own)) {
			if len(having[id]) < 2 {
				continue
			}
			changes := func(yield func(*change) bool) {
				for n := range t.near(st.asCase(t.own), id, mostRepeated) {
					if keys[n.Key] || !t.isAffordable(st, n) {
						continue
					}
					keys[n.Key] = true
					if !yield(t.repeated(name, having[id], n)) {
						return
					}
				}
			}
			queues = append(queues, &queue{
				changes: changes, id: id, from: having[id][0], rank: rankIn(st, id, rank), places: 1,
			})
		}
	}
	return queues
}

// same finds another step's change among a step's own.
func (t *trial) same(st *step, at state, example diagnose.Neighbour) (diagnose.Neighbour, bool) {
	for n := range t.near(st.asCase(at), example.ID, 2*mostRepeated) {
		if n.Key == example.Key {
			return n, true
		}
	}
	return diagnose.Neighbour{}, false
}

func (t *trial) repeated(name string, members []*step, example diagnose.Neighbour) *change {
	c := &change{Cause: example.Cause, rank: example.Rank + 1, edits: edits{}}
	changed := map[*step]state{}
	causes := map[*step]diagnose.Cause{}
	outputs := map[*step]ops.AnyTensor{}
	for _, st := range members {
		c.edits[st] = func(st *step, at state) (ops.AnyTensor, error) {
			n, has := t.same(st, at, example)
			if !has {
				return st.run(at)
			}
			if !t.isAffordable(st, n) {
				return nil, errors.New("the change is too large to try")
			}
			output, err := t.runNeighbour(st, n)
			changed[st], causes[st], outputs[st] = at, n.Cause, output
			return output, err
		}
	}
	c.settle = func(c *change) bool {
		affected := slices.DeleteFunc(slices.Clone(members), func(st *step) bool {
			if changed[st] == nil {
				return true
			}
			own, err := st.run(changed[st])
			spec := st.labelled(outputs[st].Spec())
			return err == nil && isSame(own, outputs[st].Reshape(spec.Shape, spec.Quantization))
		})
		if len(affected) == 0 {
			return false
		}
		c.blamed, c.Cause = affected[0], causes[affected[0]]
		if len(affected) > 1 {
			c.Text += fmt.Sprintf("; the same goes for %d %s layers in all", len(affected), name)
		}
		return true
	}
	return c
}
