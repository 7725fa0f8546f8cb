package scene

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
)

// Contrast is a scene set exactly against a pinned one. Left is the scene's
// output and Right the pinned one, but Delta is the change: Left − Right.
type Contrast struct {
	*Difference
	Changes []Change
	// Shared counts the cells that both outputs have, and Changed those of them that differ.
	Shared, Changed int
	// Largest is the logical index of the largest change, or nil if there is none.
	Largest []int
}

// Change is a setting with its two values. For a tensor's values, Was is empty.
type Change struct{ Name, Was, Now string }

// AwaitContrast stands in for NewContrast while that runs. It takes constant time.
func AwaitContrast(now, pinned *Scene) *Contrast {
	return &Contrast{Difference: awaitDifference(now.Output, pinned.Output), Changes: changedSettings(now, pinned)}
}

// contrasting admits one comparison at a time, so that each sees the memory that is left.
var contrasting sync.Mutex

// NewContrast compares two scenes that have their outputs. It belongs in a command.
func NewContrast(now, pinned *Scene) (*Contrast, error) {
	contrasting.Lock()
	defer contrasting.Unlock()
	if err := limit.CheckMemory(comparedBytes * float64(now.Output.Spec.Shape.Len())); err != nil {
		return nil, fmt.Errorf("comparing with the pinned case %w", err)
	}
	left, right := now.logicalOutput(), pinned.logicalOutput()
	want, exactly := compare.Exactly(left.Data), compare.Tolerance{}
	d := newDifference(left, right, want, want.Compare(right.Data, exactly), exactly)
	c := &Contrast{Difference: d, Changes: append(changedSettings(now, pinned), changedValues(now, pinned)...)}
	worst, largest := 0, 0.0
	for offset := range d.pairs {
		c.Shared++
		gap := d.Delta.Data.Float(offset)
		d.wrong[offset] = gap != 0
		if gap == 0 {
			continue
		}
		d.Delta.Data.SetFloat(offset, -gap)
		c.Changed++
		if c.Changed == 1 || math.Abs(gap) > largest {
			worst, largest = offset, math.Abs(gap)
		}
	}
	d.Delta = newTensor(d.Delta.Form, d.Delta.Data)
	if c.Changed > 0 {
		c.Largest = left.Shape.Index(worst)
	}
	// A large tensor's width and shading come from a sample, which may miss every change.
	d.Delta.reach = largest
	for offset, changed := range d.wrong {
		if changed {
			d.Delta.widenFor(offset)
		}
	}
	return c, nil
}

// logicalOutput returns a copy of the output in the order N, C, H, W, so that
// outputs in different layouts pair up by meaning.
func (s *Scene) logicalOutput() *Tensor {
	from := *s.Output
	if s.Layout == ops.NCHW {
		return &from
	}
	spec := from.Spec
	spec.Shape = from.Shape
	data, _ := ops.New(spec) // It is no larger than the output.
	for offset, index := range fill.Cells(spec.Shape) {
		if spec.DType.IsFloat() {
			data.SetFloat(offset, from.Data.Float(from.Offset(index...)))
		} else {
			data.SetInt(offset, from.Data.Int(from.Offset(index...)))
		}
	}
	return newTensor(catalog.Form{Name: from.Name, Spec: spec, Shape: spec.Shape, Offset: spec.Shape.Offset}, data)
}

// changedSettings leaves out those that one side lacks: another setting has switched them off.
func changedSettings(now, pinned *Scene) (changes []Change) {
	if was, is := pinned.Operator.Name, now.Operator.Name; was != is {
		changes = append(changes, Change{"operator", was, is})
	}
	for _, p := range now.Settings {
		if was, err := param.Find(pinned.Settings, p.Name); err == nil && was.Get() != p.Get() {
			changes = append(changes, Change{p.Name, was.Get(), p.Get()})
		}
	}
	return changes
}

// changedValues counts the edited cells of each tensor that has kept its shape and type.
func changedValues(now, pinned *Scene) (changes []Change) {
	for _, name := range catalog.Of(now.Case).Tensors {
		a, b := now.Tensors[name], pinned.Tensors[name]
		if a == nil || b == nil || a.Data == nil || b.Data == nil ||
			a.Spec.DType != b.Spec.DType || !slices.Equal(a.Shape, b.Shape) {
			continue
		}
		count := 0
		for _, index := range fill.Cells(a.Shape) {
			i, j := a.Offset(index...), b.Offset(index...)
			if math.Float64bits(a.Data.Float(i)) != math.Float64bits(b.Data.Float(j)) ||
				!a.Spec.DType.IsFloat() && a.Data.Int(i) != b.Data.Int(j) {
				count++
			}
		}
		if count > 0 {
			changes = append(changes, Change{Name: name, Now: words.Plural(count, "value")})
		}
	}
	return changes
}
