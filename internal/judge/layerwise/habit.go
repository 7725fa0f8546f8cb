package layerwise

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
)

// kind is a set of steps that an author ports alike. It names the one that a step is in, or returns "".
type kind func(st *step) string

var kinds = []kind{
	func(st *step) string { return ifStrided(st, "strided") },
	func(st *step) string { return ifStrided(st, "strided "+st.Layer.Op) },
	func(st *step) string { return st.Layer.Op },
}

func ifStrided(st *step, name string) string {
	axes, _ := spatial.Axes(st.Op, st.Inputs[0].Spec)
	if slices.ContainsFunc(axes, func(a window.Axis) bool { return a.Stride > 1 }) {
		return name
	}
	return ""
}

// habits lists the changes that apply to every step of a kind. They get a third of the time.
func (t *trial) habits(ctx context.Context) iter.Seq[*change] {
	return func(yield func(*change) bool) {
		deadline, _ := ctx.Deadline()
		end := time.Now().Add(time.Until(deadline) / 3)
		var lists []iter.Seq[*change]
		var seen [][]*step
		for _, kindOf := range kinds {
			for _, first := range t.steps {
				name := kindOf(first)
				members := slices.DeleteFunc(slices.Clone(t.steps), func(st *step) bool { return kindOf(st) != name })
				known := slices.ContainsFunc(seen, func(other []*step) bool { return slices.Equal(other, members) })
				if name != "" && len(members) > 1 && !known {
					seen, lists = append(seen, members), append(lists, t.habitsOf(name, members))
				}
			}
		}
		for c := range byRank(lists) {
			if time.Now().After(end) || !yield(c) {
				return
			}
		}
	}
}

// habitsOf tries the neighbours of some members on them all. A member may lack a change, as a
// 1×1 convolution lacks another padding, so one of each shape of kernel lists its own.
func (t *trial) habitsOf(name string, members []*step) iter.Seq[*change] {
	var lists []iter.Seq[*change]
	forms, keys := map[string]bool{}, map[string]bool{}
	for _, st := range members {
		sizes, _ := spatial.Of(st.Op, st.Inputs[0].Spec)
		form := fmt.Sprint(st.Op.Name(), sizes.Taps(), st.Weights["Bias"] != nil)
		if forms[form] {
			continue
		}
		forms[form] = true
		lists = append(lists, func(yield func(*change) bool) {
			for n := range diagnose.Near(st.asCase(t.own)) {
				if keys[n.Key] || n.Slow() && st.work(t.own) > largeWork {
					continue
				}
				keys[n.Key] = true
				if !yield(t.habit(name, members, n)) {
					return
				}
			}
		})
	}
	return byRank(lists)
}

func (t *trial) habit(name string, members []*step, example diagnose.Neighbour) *change {
	c := &change{Cause: example.Cause, rank: example.Rank + 1, edits: edits{}}
	changed := map[*step]state{}
	causes := map[*step]diagnose.Cause{}
	outputs := map[*step]ops.AnyTensor{}
	for _, st := range members {
		c.edits[st] = func(st *step, at state) (ops.AnyTensor, error) {
			n, has := diagnose.Same(st.asCase(at), example.Key)
			if !has {
				return st.run(at)
			}
			if err := t.Limits.CheckShape(n.Output().Shape); err != nil {
				return nil, err
			}
			output, err := n.Run(t.Fast)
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
