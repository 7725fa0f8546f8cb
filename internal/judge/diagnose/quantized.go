package diagnose

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

func rounding(v *variant, add variants) {
	own, ownPrecision := v.get("rounding"), v.get("multiplier_precision")
	if own == "" {
		return
	}
	if ownPrecision == "" {
		otherLibrary(v, add, own)
		return
	}
	spell := func(rule, precision string) string {
		if rule == ops.RoundFloat.String() {
			precision = ops.PrecisionFloat32.String()
		}
		return fmt.Sprintf("%s rounding with a %s multiplier", rule, precision)
	}
	mine := spell(own, ownPrecision)
	seen := map[string]bool{mine: true}
	// One changed setting is tried before two.
	for _, precision := range []string{ownPrecision, "float64", "float32_product", "float32"} {
		for _, rule := range []string{own, "double", "double_up", "single", "float"} {
			if theirs := spell(rule, precision); !seen[theirs] {
				seen[theirs] = true
				add(v.set("rounding", rule, "multiplier_precision", precision),
					fmt.Sprintf("the sums are requantized by %s, not %s", theirs, mine),
					fmt.Sprintf("requantize by %s, or allow ±1, or compare with --rounding %s --multiplier-precision %s",
						mine, rule, precision), choice{rule, theirs})
			}
		}
	}
}

// otherLibrary is for an operator whose only rules are TFLite's and ONNX's.
func otherLibrary(v *variant, add variants, own string) {
	whose := map[string]string{"double": "TFLite", "float": "ONNX"}
	for rule, library := range whose {
		if rule != own {
			add(v.set("rounding", rule), fmt.Sprintf("the codes are rounded as %s does, not as %s does", library, whose[own]),
				fmt.Sprintf("round as %s does, or allow ±1, or compare with --rounding %s", whose[own], rule))
		}
	}
}

func channelScale(v *variant, add variants) {
	kernel, form := v.factors()
	if len(kernel.Spec().Quantization.Scale) < 2 {
		return
	}
	q := kernel.Spec().Quantization
	fix := fmt.Sprintf("compute a multiplier for each of the %d output channels: "+
		"input scale · kernel scale[f] / output scale", len(q.Scale))
	q.Scale = slices.Repeat(q.Scale[:1], len(q.Scale))
	add(v.with(catalog.Tensors{form.Name: kernel.Reshape(kernel.Spec().Shape, q)}),
		fmt.Sprintf("channel 0's kernel scale %g is used for all channels", q.Scale[0]), fix)
}
