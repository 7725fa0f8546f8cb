package exam

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/ops"
)

// randomCases visits some small cases of every operator and gradient, each with one of its cells.
func randomCases(t *testing.T, count int, visit func(c ops.Case, at []int)) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, forward := range catalog.All() {
		for _, o := range []*catalog.Operator{forward, forward.Gradient()} {
			if o == nil {
				continue
			}
			generator, err := generate.New(o)
			if err != nil {
				t.Fatal(err)
			}
			for turn := range count {
				c, err := generator.Draw(rng, generate.Small, turn)
				if err != nil {
					t.Fatal(err)
				}
				if shape := catalog.Output(c).Shape; shape.Len() > 0 {
					visit(c, shape.Index(rng.IntN(shape.Len())))
				}
			}
		}
	}
}

func contents(c ops.Case) (all []byte) {
	tensors := catalog.TensorsOf(c)
	for _, name := range catalog.Of(c).Tensors {
		if tensors[name] != nil {
			all = append(all, rawmem.Bytes(tensors[name])...)
		}
	}
	return all
}

func TestAnyCaseCanBeAskedAboutAndStaysAsItIs(t *testing.T) {
	randomCases(t, 4, func(c ops.Case, at []int) {
		before := contents(c)
		value := func(c ops.Case) (Problem, error) { return Value(c, at) }
		for _, pose := range []func(ops.Case) (Problem, error){value, Size, Shape, Parameters, MultiplyAdds, Padding} {
			if p, err := pose(c); err == nil {
				p.Wrongs()
			}
		}
		if !bytes.Equal(contents(c), before) {
			t.Errorf("%s %v has changed", c.Op.Name(), catalog.SettingsOf(c))
		}
	})
}

func TestAnyCaseCanHaveItsNumbersMadeUp(t *testing.T) {
	randomCases(t, 1, func(c ops.Case, at []int) {
		step, before := Step{Case: c, MadeUp: map[string]fill.Noise{}, Asks: true, At: at}, contents(c)
		for name := range catalog.TensorsOf(c) {
			step.MadeUp[name] = fill.NewNoise(1, name)
		}
		drawn, err := Draw([]Step{step})
		if err == nil {
			err = ops.Validate(drawn[0].Op, drawn[0].Inputs...)
		}
		if err != nil || !bytes.Equal(contents(c), before) {
			t.Errorf("%s %v: %v, or the given case has changed", c.Op.Name(), catalog.SettingsOf(c), err)
		}
	})
}

// The mistakes start from a case's factors and axes, which must give the right answer while they are unchanged.
func TestFactorsAndAxesAreThoseOfTheCase(t *testing.T) {
	randomCases(t, 10, func(c ops.Case, _ []int) {
		check := func(what string, got, want any) {
			if got != want {
				t.Errorf("%s %v: %s is %v, want %v", c.Op.Name(), catalog.SettingsOf(c), what, got, want)
			}
		}
		for _, a := range axesOf(c) {
			check("an axis", a.resolved(), a)
		}
		if p, err := Parameters(c); err == nil {
			count := 0
			for name, tensor := range catalog.TensorsOf(c) {
				if slices.Contains([]string{"kernel", "bias", "scale"}, name) {
					count += tensor.Spec().Shape.Len()
				}
			}
			check("parameters", p.Answer[0], float64(count))
		}
		if p, err := MultiplyAdds(c); err == nil && !catalog.Is(c, catalog.Transposed) {
			check("multiply-adds", p.Answer[0], catalog.Work(c))
		}
		if p, err := Padding(c); err == nil {
			var amounts [][2]int
			for _, n := range p.Answer {
				amounts = append(amounts, [2]int{int(n), int(n)})
			}
			d := catalog.Open(c)
			check("setting the padding", d.Set("padding", words.List(amounts)), nil)
			if padded, err := d.Case(catalog.Readable); err == nil { // A dilated pool may step over its input.
				sizes, _ := catalog.Sizes(padded)
				check("the padded size", sizes.Out().String(), sizes.In().String())
			}
		}
	})
}

func TestAStackCountsAsItsFieldTableDoes(t *testing.T) {
	stacks := field.Presets()
	for _, text := range []string{
		"9x12x4 conv3 g2 f6 as a, dw3x1 f12 nobias, prelu, groupnorm2, tconv4 s2 p1 g3 f6, conv1 from a, add a, dense3",
		"8x8x4 up2, pixel_shuffle2, pad2d p1, avg3 s2 ceil, conv3 full, gap, flatten, bn",
	} {
		s, err := field.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		stacks = append(stacks, s)
	}
	for _, s := range stacks {
		n, err := s.Network()
		if err != nil {
			t.Fatal(err)
		}
		work, parameters := n.Totals()
		gotWork, _ := StackMultiplyAdds(n)
		gotParameters, _ := StackParameters(n)
		if gotWork.Answer[0] != work || gotParameters.Answer[0] != parameters {
			t.Errorf("%v: got %v and %v, want %v and %v", s, gotWork.Answer, gotParameters.Answer, work, parameters)
		}
		last, ok := changed(n, 0, func(field.Layer, *axis) {})
		if want := lastLevel(n); !ok || last.Size != want.Size || last.Field.Size != want.Field.Size {
			t.Errorf("%v: with no change, the last level is %+v", s, last)
		}
		for _, pose := range []func(*field.Network) (Problem, error){StackSize, Field, Stride} {
			if p, err := pose(n); err == nil && (len(p.Working) == 0 || len(p.Wrongs()) == 0) {
				t.Errorf("%v: no working or no mistakes", s)
			}
		}
	}
}
