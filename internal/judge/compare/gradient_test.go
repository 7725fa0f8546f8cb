package compare_test

import (
	"testing"

	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
)

func TestWhatAGradientMayDifferBy(t *testing.T) {
	const (
		// In bfloat16, 256 + 1 is 256.
		stored = `"op":"pad","params":{"grad":"input","padding":[[3,0]],"pad_mode":"edge"},` +
			`"inputs":{"input":[0],"upstream":[256,1,1,-256]}`
		// There tanh 3 is 255/256 or 254/256, which leaves little of the slope 1 − y² = 0.00987.
		saturated = `"op":"elemwise","params":{"grad":"a","mode":"tanh"},"inputs":{"a":[3],"upstream":[1]}`
		// The first output is no number, and so neither within the activation's limits nor beyond them.
		undecided = `"op":"elemwise","params":{"grad":"a","mode":"add","activation":"relu6"},` +
			`"inputs":{"a":[1],"b":["nan",1],"upstream":[10,1]}`
	)
	for _, c := range []struct {
		given, got, precision string
		want                  bool
	}{
		{stored, "[0]", "bfloat16", true}, {stored, "[0]", "full", false}, {stored, "[16]", "bfloat16", false},
		{saturated, "[0.0078125]", "bfloat16", true}, {saturated, "[0.25]", "bfloat16", false},
		{undecided, "[1]", "full", true}, {undecided, "[11]", "full", true}, {undecided, "[0]", "full", false},
	} {
		read, err := casefile.Decoder{}.Case([]byte("{" + c.given + `,"got":` + c.got + "}"))
		if err != nil {
			t.Fatal(err)
		}
		tolerance, _ := compare.ParseTolerance(c.precision)
		report, err := compare.Judge(t.Context(), compare.Claim{Case: read}, read.Got, tolerance)
		if err != nil || report.OK() != c.want {
			t.Errorf("%s in %s: %v, %v", c.given, c.precision, report, err)
		}
	}
}
