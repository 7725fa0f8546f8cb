package param

import (
	"slices"
	"testing"
)

// steps returns the values of some steps forwards.
func steps(p Param, count int) (texts []string) {
	for range count {
		text, _ := p.Step(1)
		if p.Set(text) == nil {
			texts = append(texts, p.Get())
		}
	}
	return texts
}

func TestListsStep(t *testing.T) {
	for _, c := range []struct {
		p    Param
		want []string
	}{
		{Order("order", new([]int), 3, ""), []string{"[0,1,2]", "[0,2,1]", "[1,0,2]", "[1,2,0]", "[2,0,1]", "[2,1,0]"}},
		{Axes("axes", new([]int), 2, ""), []string{"[0]", "[1]", "[0,1]", "none"}},
		{Axis("axis", new(-1), 2, ""), []string{"0", "1", "0"}},
		{Lengths("to", &[]int{-1}, 6, ""), []string{"2x-1", "3x-1", "6x-1", "1x-1"}},
		{PerAxis("repeats", new([]int), 3, 1, Range{Least: 1}, ""), []string{"[1,2,2]", "[1,3,3]"}},
		{Float32("beta", new(float32(7)), []float32{1, 0.5}, ""), []string{"1", "0.5", "1"}},
	} {
		if got := steps(c.p, len(c.want)); !slices.Equal(got, c.want) {
			t.Errorf("%s steps through %v, want %v", c.p.Name, got, c.want)
		}
	}
}

func TestSettingsOutliveAnAxis(t *testing.T) {
	for want, p := range map[string]Param{
		"[1,0]": Order("order", &[]int{-1, 0, 1}, 3, ""),
		"[1]":   Axes("axes", &[]int{1, 2}, 3, ""),
		"1":     Axis("axis", new(-1), 3, ""),
		"[4,6]": PerAxis("start", &[]int{4, 5, 6}, 3, 0, Range{}, ""),
	} {
		p.DropAxis(1)
		if got := p.Get(); got != want {
			t.Errorf("%s is %s without axis 1, want %s", p.Name, got, want)
		}
	}
}
