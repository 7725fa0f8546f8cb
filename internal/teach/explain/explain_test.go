package explain

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// randomCells visits a random cell of some random cases of every operator.
func randomCells(visit func(s *Subject, c *Cell)) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, o := range catalog.All() {
		generator := must(generate.New(o))
		for range 40 {
			c := must(generator.Case(rng))
			s := must(Open(c, Terminal))
			shape := s.Result.Spec.Shape
			trace, err := s.Definition.Explain(shape.Index(rng.IntN(shape.Len()))...)
			if errors.As(err, new(*ops.ParamError)) {
				continue // Some draws overflow int32 on purpose.
			}
			visit(s, s.Cell(must(trace, err)))
		}
	}
}

func TestRunningTotalsEndAtTheStepThatGathers(t *testing.T) {
	seen := map[ref.Combine]bool{}
	randomCells(func(s *Subject, c *Cell) {
		if c.Combine == ref.CombineOperands || len(c.Ordered) == 0 {
			return
		}
		seen[c.Combine] = true
		// The terms are written in another order than ref adds them.
		bound, unit := 0.0, 0x1p-52
		if strings.HasSuffix(c.Steps[c.Gather].Formula, "in float32") {
			unit = 0x1p-23
		}
		for _, term := range c.Terms {
			if c.Combine == ref.CombineSum {
				bound += math.Abs(term.Value) * float64(len(c.Terms)) * unit
			}
		}
		got, want := c.Ordered[len(c.Ordered)-1].total, c.Steps[c.Gather].Value
		if !s.Result.Spec.DType.IsFloat() && c.Combine != ref.CombineCopy && !(math.Abs(got) <= math.MaxInt32) {
			return // The step has wrapped.
		}
		if c.Combine == ref.CombineProduct {
			bound = math.Abs(want) * float64(len(c.Terms)) * 0x1p-52
		}
		if math.Abs(got-want) > bound || math.IsNaN(got) != math.IsNaN(want) && bound < math.MaxFloat64 {
			t.Errorf("%s %v: the terms come to %v, and the step to %v", s.Operator.Name, c.At, got, want)
		}
	})
	if len(seen) < 4 {
		t.Errorf("only %v were tried", seen)
	}
}

func TestEveryTermIsMarkedWhereItsValuesAre(t *testing.T) {
	randomCells(func(s *Subject, c *Cell) {
		for i, term := range c.Ordered {
			if i%max(len(c.Ordered)/20, 1) != 0 || term.plane == nil {
				continue
			}
			check := func(tensor Tensor, want float64) {
				found := 0
				for _, p := range s.Planes(tensor, Cursor{s.Logical(c.At), c, term.Depth, term.Slice}) {
					at, ok := p.Locate(term)
					if !ok {
						continue
					}
					value, _ := p.Value(at, Exact)
					link, marked := p.Marks(c).Links[at]
					if at.In(p.Bounds) && marked && link == term.Link && Number(value, Exact) == Number(want, Exact) {
						found++
					}
				}
				if found != 1 {
					t.Fatalf("%s: %d planes of %s show %+v", s.Operator.Name, found, tensor.Name, term.Term)
				}
			}
			x := term.X
			if term.Source == nil && s.Operator.Is(catalog.Pooling) {
				x = 0 // Its padding is drawn without a value.
			}
			check(s.Input(term.Input), x)
			if kernel, _ := s.Factors(); term.Weight != nil {
				check(kernel, term.W)
			}
		}
	})
}

func TestSums(t *testing.T) {
	all := Selection{Every, 100, None}
	for _, test := range []struct {
		op, settings string
		selection    Selection
		want         string
	}{
		{"conv2d", "kernel_size=1x2", all, "0·1 + 2·0 = 0"},
		{"conv2d", "kernel_size=1x2 dtype=uint8", all, "(3−3)·1 + (5−3)·0 = 0 accumulator"},
		{"conv2d", "channels=2", Selection{0, 1, None}, "0·1 + 8 more terms + (-33) from 1 other channel = -47"},
		{"conv2d", "kernel_size=1x2", Selection{0, 9, 0}, ">0·1< + 2·0 = 0"},
		{"conv", "", all, "pad·(-1) + 0·0 + 1·1 = 1"},
		{"max_pool3d", "window=2x1x1 padding=[[1,0],[0,0],[0,0]]", all, "max( pad, ["},
		{"max_pool2d", "padding=1", all, "max( pad, pad, pad, [1] ) = 1"},
		{"avg_pool2d", "window=1x2", all, " divisor "},
		{"softmax", "", Selection{Every, 2, None}, "→ 4 exp(1 − 4) + exp(2 − 4) + 2 more terms = 1.553002 exp "},
		{"elemwise", "mode=max", all, "max max("},
	} {
		s := must(Open(catalogtest.Example(t, test.op, strings.Fields(test.settings)...), Terminal))
		sum := s.Cell(must(s.Definition.Explain(make([]int, len(s.Result.Spec.Shape))...))).Sum(test.selection)
		var lines []Line
		for _, step := range sum.Before {
			lines = append(lines, step.Name, step.Formula)
		}
		lines = append(lines, sum.Opening)
		for _, block := range sum.Blocks {
			lines = append(lines, slices.Concat(block.Rows...)...)
		}
		lines = append(lines, sum.Total)
		for _, step := range sum.After {
			lines = append(lines, step.Name, step.Formula)
		}
		var words []string
		for _, line := range lines {
			words = append(words, strings.Fields(line.String())...)
		}
		if got := strings.Join(words, " "); !strings.Contains(got, test.want) {
			t.Errorf("%s %s: no %q in %q", test.op, test.settings, test.want, got)
		}
	}
}

func TestNumbers(t *testing.T) {
	for _, test := range []struct{ got, want string }{
		{Number(1.0/3, 3), "0.333"},
		{Number(12345.6, 3), "12346"},
		{Number(2147483647, 3), "2147483647"},
		{Number(1e15, 7), "1e+15"},
		{Number(math.Copysign(0, -1), 7), "0"},
		{Number(math.Inf(-1), 7), "-Inf"},
		{Element(&ops.Tensor[float32]{Data: []float32{0.1}}, 0, Exact), "0.1"},
		{Element(&ops.Tensor[int64]{Data: []int64{1<<53 + 1}}, 0, 3), "9007199254740993"},
		{Fit(&ops.Tensor[float32]{Data: []float32{1234567.5}}, 0, 6), "1.23e6"},
	} {
		if test.got != test.want {
			t.Errorf("got %s, want %s", test.got, test.want)
		}
	}
}

func TestReadersLeadBackToTheOutputs(t *testing.T) {
	for _, test := range []struct {
		op, settings   string
		tensor         int
		index, offsets []int
	}{
		{"tile", "", 0, []int{1, 2}, []int{8, 11, 20, 23}},
		{"slice", "", 0, []int{1, 1}, nil},
		{"gather", "", 0, []int{1, 2}, []int{3, 5}},
		{"gather", "", 1, []int{1}, []int{1, 4, 7}},
		{"concat", "", 1, []int{1, 0}, []int{8}},
		{"matmul", "", 1, []int{3, 1}, []int{1, 3, 5}},
		{"reshape", "shape=1x1 to=scalar", 0, []int{0, 0}, []int{0}},
	} {
		s := must(Open(catalogtest.Example(t, test.op, strings.Fields(test.settings)...), Terminal))
		r := s.Readers(make([]int, len(s.Result.Shape)))
		if got := r.Of(s.Given[test.tensor], test.index); !slices.Equal(got, test.offsets) || r.IsPartial() {
			t.Errorf("%s: %v of tensor %d feeds %v, want %v", test.op, test.index, test.tensor, got, test.offsets)
		}
	}
}

func TestReadersOfALargeCaseKeepToOnePlane(t *testing.T) {
	s := must(Open(catalogtest.Example(t, "tile", "shape=1x2x3", "repeats=100000,1,1"), Terminal))
	r := s.Readers([]int{7, 0, 0})
	if got := r.Of(s.Given[0], []int{0, 1, 1}); !slices.Equal(got, []int{46}) || !r.IsPartial() {
		t.Errorf("got %v among %v", got, r.Among)
	}
	if !r.Serves(s, []int{7, 1, 2}) || r.Serves(s, []int{8, 0, 0}) {
		t.Error("they serve other planes than their own")
	}
}

// What an operator declares of the outputs that a cell feeds must be what a change to that cell does.
func TestFeedsAreTheOutputsThatChange(t *testing.T) {
	for _, test := range [][2]string{
		{"softmax", "axis=0"}, {"matmul", "has_bias=true"},
		{"normalize", "kind=batch has_mean=true has_scale=true has_bias=true shape=2x4x4"},
		{"normalize", "kind=instance layout=nhwc has_scale=true shape=2x4x4"},
		{"normalize", "kind=group groups=2 has_bias=true"}, {"normalize", "kind=layer axis=1 has_scale=true"},
		{"normalize", "kind=local_response size=2 alpha=1"}, {"reduce", "mode=sum"}, {"resize", ""},
	} {
		c := generate.Twin(catalogtest.Example(t, test[0], strings.Fields(test[1])...))
		s, before := must(Open(c, Terminal)), must(ref.Run(c.Op, c.Inputs...))
		readers := s.Readers(make([]int, len(s.Result.Shape)))
		for _, tensor := range s.Given {
			index := tensor.Shape.Index(tensor.Shape.Len() / 2)
			offset := tensor.Offset(index...)
			tensor.Data.SetFloat(offset, tensor.Data.Float(offset)+0.5)
			after := must(ref.Run(c.Op, c.Inputs...))
			slab, declared := s.Feeds(tensor, index)
			for output := range s.Result.Shape.Len() {
				fed := slices.Contains(readers.Of(tensor, index), output)
				if declared {
					fed = slab.Holds(s.Result.Shape.Index(output))
				}
				if changed := after.Float(output) != before.Float(output); changed != fed {
					t.Fatalf("%v: %s%v changes output %d: %v, but feeds it: %v", test, tensor.Name, index, output, changed, fed)
				}
			}
			before = after
		}
	}
}
