package broadcast

import (
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func collapsed(operand []int, output ...int) Layout { return Stretch(operand, output).Collapse() }

func TestClassesAndTheirFormulas(t *testing.T) {
	for _, c := range []struct {
		operand, output []int
		want            string
	}{
		{nil, nil, "scalar"},
		{[]int{1}, []int{2, 3}, "scalar"},
		{[]int{2, 1, 3}, []int{2, 1, 3}, "vector x=6"},
		{[]int{1, 3, 1, 1}, []int{2, 3, 4, 5}, "channel x=2 y=3 z=20"},
		{[]int{3, 1}, []int{3, 4}, "channel x=1 y=3 z=4"},
		{[]int{1, 3, 1, 1}, []int{2, 3, 1, 1}, "row x=2 y=3"},
		{[]int{3, 1, 4}, []int{3, 2, 4}, "packed by 4 x=3 y=2"},
		{[]int{3, 1, 8}, []int{2, 3, 2, 8}, "packed by 8 x=3 y=2"},
		{[]int{2, 1, 5}, []int{2, 3, 5}, "plane x=2 y=3 z=5"},
		{[]int{2, 1, 5}, []int{2, 2, 3, 5}, "general"},
		{[]int{2, 1, 4, 1}, []int{2, 3, 4, 2}, "general"},
	} {
		class := Classify(collapsed(c.operand, c.output...))
		if class.String() != c.want {
			t.Errorf("%v into %v is %q, want %q", c.operand, c.output, class, c.want)
		}
		for i, want := range offsets(Stretch(c.operand, c.output)) {
			expression := strings.NewReplacer("mod", "%", "·", "*", "i", strconv.Itoa(i)).Replace(class.Formula())
			if got, err := types.Eval(token.NewFileSet(), nil, 0, expression); err != nil ||
				got.Value.String() != strconv.Itoa(want) {
				t.Fatalf("%v: %s at i = %d is %v (%v), want %d", class, class.Formula(), i, got.Value, err, want)
			}
		}
	}
}

// offsets lists the offset of every output element, by the strides alone.
func offsets(l Layout) []int {
	all := []int{0}
	for axis, length := range l.Lengths {
		var next []int
		for _, offset := range all {
			for i := range length {
				next = append(next, offset+i*l.Strides[axis])
			}
		}
		all = next
	}
	return all
}

func TestClassifyImage(t *testing.T) {
	for _, c := range []struct {
		layout  Layout
		rowAxes int
		want    string
	}{
		{Layout{[]int{2, 3, 5, 4}, []int{0, 4, 0, 1}}, 1, "channel x=1 y=1 z=5"},
		{Layout{[]int{1, 7, 4}, []int{16, 0, 1}}, 1, "channel x=1 y=1 z=7"},
		{Layout{[]int{2, 3, 5, 4}, []int{0, 4, 0, 1}}, 2, "general"},
		{Layout{[]int{3, 5, 4}, []int{4, 0, 1}}, 1, "general"},
		{Layout{[]int{3, 4}, []int{0, 0}}, 1, "general"},
	} {
		if got := classifyImage(c.layout, c.rowAxes).String(); got != c.want {
			t.Errorf("%v with %d row axes is %q, want %q", c.layout, c.rowAxes, got, c.want)
		}
	}
}

func TestOrderFMA(t *testing.T) {
	scalar, row, full := collapsed(nil, 2, 3), collapsed([]int{3}, 2, 3), collapsed([]int{2, 3}, 2, 3)
	for _, c := range []struct {
		layouts []Layout
		order   []int
		fused   bool
	}{
		{[]Layout{full, row, full}, []int{0, 1, 2}, true},
		{[]Layout{full, row, row}, []int{1, 0, 2}, true},
		{[]Layout{scalar, full, scalar}, []int{1, 0, 2}, true},
		{[]Layout{full, full, row}, []int{0, 1, 2}, false},
		{[]Layout{full, row, full, row}, []int{0, 1, 2, 3}, true},
		{[]Layout{row, full, full, row}, []int{1, 0, 2, 3}, true},
		{[]Layout{full, row, full, scalar}, []int{0, 1, 2, 3}, false},
	} {
		if order, fused := OrderFMA(c.layouts...); !slices.Equal(order, c.order) || fused != c.fused {
			t.Errorf("%v: got %v %v, want %v %v", c.layouts, order, fused, c.order, c.fused)
		}
	}
}
