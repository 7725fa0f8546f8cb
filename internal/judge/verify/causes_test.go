package verify_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/internal/judge/verify"
	"github.com/opexplorer/opexplorer/ops"
)

// fixes computes with one value of a setting, whatever the case says.
func fixes(setting, value string) faulty {
	return func(l layer) ops.AnyTensor {
		d := catalog.Open(l.Case)
		if d.Set(setting, value) != nil {
			return nil
		}
		c, err := d.Case(catalog.Readable)
		if err != nil {
			return nil
		}
		return compute(c)
	}
}

func TestAFaultyGradientIsToldItsCauseAndItsTensor(t *testing.T) {
	options := verify.Options{
		Seed: 5, Ops: []string{"conv2d"}, Set: []string{"grad=any", "channels=1..4", "filters=1..4"}, Quick: true,
		Kernel: when(func(l layer) bool { return l.is("grad=input") }, fixes("pad_mode", "constant")).run,
	}
	v, err := verify.New(options)
	if err != nil {
		t.Fatal(err)
	}
	v.RunAll(t.Context(), 40, verify.Shard{}, 1)
	report := fmt.Sprint(v.Failures())
	if !strings.Contains(report, "(fold)") || !strings.Contains(report, "grad is input") {
		t.Error(report)
	}
}

func TestAFaultyKernelIsToldItsCause(t *testing.T) {
	for _, fault := range []struct {
		op, id string
		kernel faulty
	}{
		{"normalize", "epsilon", fixes("epsilon", "0.1")},
		{"resize", "coordinates", confuses("coordinates=align_corners", "half_pixel")},
		{"softmax", "axis", fixes("axis", "-1")},
		{"reduce", "pool_kind", confuses("mode=mean", "sum")},
		{"conv2d", "window", fixes("stride", "1")},
		{"depthwise_conv2d", "quantization", fixes("output_zero_point", "0")},
	} {
		t.Run(fault.id, func(t *testing.T) {
			t.Parallel()
			v, err := verify.New(verify.Options{Seed: 5, Ops: []string{fault.op}, Kernel: fault.kernel.run})
			if err != nil {
				t.Fatal(err)
			}
			for number := range 100 {
				v.Run(t.Context(), number)
				failures := v.Failures()
				if len(failures) == 0 || failures[0].Diagnosis == nil || len(failures[0].Diagnosis.Causes) == 0 {
					continue
				}
				causes := failures[0].Diagnosis.Causes
				if !slices.ContainsFunc(causes, func(c diagnose.Cause) bool { return c.ID == fault.id }) {
					t.Errorf("case %d: got %v", number, causes)
				}
				return
			}
			t.Error("no cause was named in 100 cases")
		})
	}
}
