package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/internal/format/tensorio"
	"github.com/opexplorer/opexplorer/ops"
)

// operatorFlags are the flags that name an operator's tensors and parameters.
type operatorFlags struct {
	operator *catalog.Operator
	set      *pflag.FlagSet
}

func newOperatorFlags(cmd *cobra.Command, o *catalog.Operator) operatorFlags {
	f := operatorFlags{o, cmd.Flags()}
	f.set.SortFlags = false
	for _, name := range o.Tensors {
		f.set.String(name, "", "a `TENSOR`: a file, a shape such as 3x3, a named kernel, or [1 2; 3 4]")
	}
	f.set.String(catalog.Upstream, "", "with --grad: a `TENSOR` shaped like the output")
	params := o.Params()
	if o.Gradient() != nil {
		params = o.Gradient().Params()
	} else { // The two flags are there only to be refused with the reason.
		f.set.String(catalog.Grad, "", "")
		f.set.Lookup(catalog.Grad).Hidden, f.set.Lookup(catalog.Upstream).Hidden = true, true
	}
	// The dimensions that a file cannot say get flags.
	dims := slices.DeleteFunc(o.Draft().Dims(), func(p param.Param) bool {
		return p.Name != "dtype" && o.Describes(p.Name) == ""
	})
	for _, p := range append(params, dims...) {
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

func (f operatorFlags) build(limits limit.Limits, complete bool, remark func(string)) (c ops.Case, err error) {
	_, hasUpstream := f.value(catalog.Upstream)
	if f.operator, err = f.operator.For(f.settings([]param.Param{{Name: catalog.Grad}}), hasUpstream); err != nil {
		return c, err
	}
	tensors, settings := catalog.Tensors{}, f.settings(f.operator.Params())
	for _, name := range f.operator.Tensors {
		if text, ok := f.value(name); ok {
			hint := f.operator.Hint(name, settings)
			hint.Remark = remark
			if tensors[name], err = f.tensor(text, hint.About("--"+name), limits); err != nil {
				return c, fmt.Errorf("--%s: %w", name, err)
			}
		}
	}
	if complete && len(tensors) == 0 {
		settings = append(f.settings(f.operator.Draft().Dims()), settings...)
	} else if tensors, err = f.operator.Fill(tensors, settings, limits); err != nil {
		return c, err
	}
	if complete {
		c, err = f.operator.Complete(tensors, settings, limits)
	} else {
		c, err = f.operator.Build(tensors, settings)
	}
	if err == nil && !complete {
		err = f.checkDescribed(tensors)
	}
	if err != nil {
		return c, err
	}
	return c, catalog.Admit(c, limits)
}

// checkDescribed refuses a flag about a tensor that is not given, such as --kernel-scale beside --b.
func (f operatorFlags) checkDescribed(tensors catalog.Tensors) error {
	for _, s := range f.settings(f.operator.Draft().Dims()) {
		if name := f.operator.Describes(s.Name); name != "" && tensors[name] == nil {
			return fmt.Errorf("--%s describes --%s, which is not given", strings.ReplaceAll(s.Name, "_", "-"), name)
		}
	}
	return nil
}

// tensor loads one tensor, in the type and with the quantization that flags give it.
// It may be a [catalog.Unfilled].
func (f operatorFlags) tensor(text string, hint catalog.Hint, limits limit.Limits) (ops.AnyTensor, error) {
	spec, typed, err := f.spec(hint.Name)
	if err != nil {
		return nil, err
	}
	if typed {
		hint.Spec = spec
	}
	t, err := tensorio.LoadUnfilled(text, hint, limits)
	if err == nil && typed {
		t, err = catalog.Convert(t, spec.DType)
	}
	if err != nil {
		return nil, err
	}
	if q := spec.Quantization; len(q.Scale)+len(q.ZeroPoint) > 0 {
		t = catalog.Relabel(t, t.Spec().Shape, q)
	}
	return t, nil
}

// spec returns what the flags say of a tensor, and whether they give its type.
func (f operatorFlags) spec(name string) (spec ops.Spec, typed bool, err error) {
	role := f.operator.Role(name)
	dtype, typed := f.value(name + "_dtype")
	if !typed && role != catalog.Index && (role != catalog.Mask || len(f.operator.Tensors) == 1) {
		dtype, typed = f.value("dtype")
	}
	if typed {
		if spec.DType, err = catalog.ParseDType(dtype); err != nil {
			return spec, typed, err
		}
	}
	// An 8-bit --dtype leaves the kernel and the bias to their own values and files.
	if _, own := f.value(name + "_dtype"); !own && !spec.DType.IsFloat() && role.IsConstant() {
		typed = false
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
