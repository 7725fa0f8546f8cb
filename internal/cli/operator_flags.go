package cli

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/opexplorer/opexplorer/internal/catalog"
	"github.com/opexplorer/opexplorer/internal/fill"
	"github.com/opexplorer/opexplorer/internal/limit"
	"github.com/opexplorer/opexplorer/internal/param"
	"github.com/opexplorer/opexplorer/internal/tensorio"
	"github.com/opexplorer/opexplorer/ops"
)

// operatorFlags are the flags that name an operator's tensors and parameters.
type operatorFlags struct {
	operator *catalog.Operator
	set      *pflag.FlagSet
}

// tensorDims are the dimensions that a file cannot say, and flags therefore can.
var tensorDims = []string{"dtype", "kernel_dtype", "input_scale", "input_zero_point", "kernel_scale", "kernel_zero_point"}

func newOperatorFlags(cmd *cobra.Command, o *catalog.Operator) operatorFlags {
	f := operatorFlags{o, cmd.Flags()}
	f.set.SortFlags = false
	for _, name := range o.Tensors {
		f.set.String(name, "", "a `TENSOR`: a .npy file, or a shape such as 3x3 to fill with small numbers")
	}
	dims := slices.DeleteFunc(o.Draft().Dims(), func(p param.Param) bool { return !slices.Contains(tensorDims, p.Name) })
	for _, p := range append(o.Params(), dims...) {
		name, help := strings.ReplaceAll(p.Name, "_", "-"), p.Help
		if p.Switch {
			f.set.Bool(name, false, help)
			continue
		}
		if len(p.Choices) > 0 {
			help += " (" + strings.Join(p.Choices, ", ") + ")"
		}
		f.set.String(name, "", help)
		_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(p.Choices, cobra.ShellCompDirectiveNoFileComp))
	}
	return f
}

// value returns a flag's text, if the operator has it and the user gave it.
func (f operatorFlags) value(name string) (string, bool) {
	flag := f.set.Lookup(name)
	if flag == nil || !flag.Changed {
		return "", false
	}
	return flag.Value.String(), true
}

func (f operatorFlags) settings(params []param.Param) []catalog.Setting {
	var settings []catalog.Setting
	for _, p := range params {
		if text, ok := f.value(p.Name); ok {
			settings = append(settings, catalog.Setting{Name: p.Name, Value: text})
		}
	}
	return settings
}

func (f operatorFlags) build(limits limit.Limits, complete bool) (c ops.Case, err error) {
	tensors := catalog.Tensors{}
	for _, name := range f.operator.Tensors {
		if text, ok := f.value(name); ok {
			if tensors[name], err = f.tensor(name, text, limits); err != nil {
				return c, fmt.Errorf("--%s: %w", name, err)
			}
		}
	}
	settings := f.settings(f.operator.Params())
	if complete && len(tensors) == 0 {
		settings = append(f.settings(f.operator.Draft().Dims()), settings...)
	}
	if complete {
		c, err = f.operator.Complete(tensors, settings, limits)
	} else {
		c, err = f.operator.Build(tensors, settings)
	}
	if err != nil {
		return c, err
	}
	return c, catalog.Admit(c, limits)
}

var shapeSyntax = regexp.MustCompile(`^\d+([xX×]\d+)*$`)

// tensor loads one tensor, in the type and with the quantization that flags give it.
func (f operatorFlags) tensor(name, text string, limits limit.Limits) (t ops.AnyTensor, err error) {
	spec, typed, err := f.spec(name)
	if err != nil {
		return nil, err
	}
	if _, statErr := os.Stat(text); statErr != nil && shapeSyntax.MatchString(text) {
		if spec.Shape, err = param.Ints(text); err != nil {
			return nil, err
		}
		if err := limits.CheckShape(spec.Shape); err != nil {
			return nil, err
		}
		return fill.New(spec, catalog.Readable(catalog.Form{Name: name, Role: catalog.RoleOf(name), Spec: spec}))
	}
	if t, err = tensorio.ReadFile(text, limits); err == nil && typed {
		t, err = fill.Convert(t, spec.DType)
	}
	if err != nil {
		return nil, err
	}
	return t.Reshape(t.Spec().Shape, spec.Quantization), nil
}

// spec returns what the flags say of a tensor, and whether they give its type.
func (f operatorFlags) spec(name string) (spec ops.Spec, typed bool, err error) {
	dtype, typed := f.value(name + "_dtype")
	if !typed && (name != "mask" || len(f.operator.Tensors) == 1) {
		dtype, typed = f.value("dtype")
	}
	if typed {
		if spec.DType, err = catalog.ParseDType(dtype); err != nil {
			return spec, typed, err
		}
	}
	if name == "bias" && !spec.DType.IsFloat() {
		spec.DType = ops.Int32
	}
	for _, p := range []param.Param{
		param.Scales(name+"_scale", &spec.Quantization.Scale, math.MaxInt, ""),
		param.ZeroPoints(name+"_zero_point", &spec.Quantization.ZeroPoint, math.MaxInt, 0, 0, ""),
	} {
		if text, ok := f.value(p.Name); ok {
			if err := p.Set(text); err != nil {
				return spec, typed, fmt.Errorf("%s %w", p.Name, err)
			}
		}
	}
	return spec, typed, nil
}
