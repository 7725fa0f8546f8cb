package view

import (
	"image"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

func newPool(host Host) View {
	v := &pool{}
	v.init(host, v.arrangePool, v.relateWindow)
	return v
}

// overhangText marks a cell past the padding, which only ceil mode reaches.
const overhangText = "×"

// pool shows a max or average pooling: the padded input with its overhang, the output, and one window.
type pool struct{ window }

func (v *pool) averages() bool { return strings.HasPrefix(v.scene.Operator.Name, "avg") }

// overhang returns how many columns and rows the last windows reach past the padding.
func (v *pool) overhang() image.Point {
	rows, cols := v.scene.Axes[0], v.scene.Axes[1]
	return v.scene.Plane(v.scene.Input(0), nil).Bounds.Max.Sub(image.Pt(cols.In+cols.After, rows.In+rows.After))
}

func (v *pool) arrangePool() {
	v.arrangeWindow()
	v.output.title = "Max"
	if v.averages() {
		v.output.title = "Average"
	}
}

func (v *pool) Keys() keys.Table {
	other := "average"
	if v.averages() {
		other = "max"
	}
	exchange := keys.Action(other, "switch to "+other+" pooling", func() { v.host.Apply(switchPooling) }, "a")
	return append(slices.Insert(v.board.Keys(), 0, exchange), v.termKey())
}

// switchPooling is the edit that exchanges max and average. Integers that cannot be averaged as codes become floats.
func switchPooling(old ops.Case, limits limit.Limits) (c ops.Case, remark string, err error) {
	name, spec := strings.NewReplacer("max", "avg", "avg", "max").Replace(old.Op.Name()), old.Inputs[0].Spec()
	codes := name == "avg_pool" && spec.DType.Size() == 1 && spec.Quantization.ScaleOf(0) > 0
	if dtype := spec.DType; strings.HasPrefix(name, "avg") && !dtype.IsFloat() && !codes {
		remark = "An average needs floats, so the " + dtype.String() + " input is now float32"
		if old, _, err = scene.Set("dtype", "float32")(old, limits); err != nil {
			return c, "", err
		}
	}
	other, _ := catalog.Lookup(name) // The view claims every such name.
	settings := slices.DeleteFunc(catalog.SettingsOf(old), func(s catalog.Setting) bool {
		return !slices.Contains(param.Names(other.Params()), s.Name)
	})
	c, err = other.Build(catalog.TensorsOf(old), settings)
	c.Got = old.Got
	return c, remark, err
}

func (v *pool) Draw(c canvas.Canvas, focused bool) {
	facts := v.sizeFacts()
	if over := v.overhang(); over != (image.Point{}) {
		facts = append(facts, widget.Text(v.theme.Muted,
			"%s ceil mode's overhang, which never counts: bottom %d, right %d", overhangText, over.Y, over.X))
	}
	facts = append(facts, v.workFact("tap"))
	lead := "Each output is the largest of the [bracketed] inputs of its own channel. Padding, shown as ·, " +
		"never wins. Press a for the average."
	if v.averages() {
		lead = "Each output is the sum of the [bracketed] inputs of its own channel, over the divisor. " +
			"Padding, shown as ·, adds nothing, and is in the divisor only with count_include_pad. Press a for the maximum."
	}
	v.draw(c, focused, story{v.explainSum, facts, []string{v.withSliceGuide(lead), sizeGuide,
		"ceil_mode rounds the size up, so the last window may hang over the edge (" + overhangText + "). " +
			"One that would start past the input is dropped.",
	}})
}
