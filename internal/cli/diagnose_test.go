package cli

import "testing"

func TestDiagnose(t *testing.T) {
	const layer = "diagnose conv2d --input [1,2,3,4,5,6] --kernel [1,10,100] --padding 0x1 "
	expect(t, layer+"--got [210,321,432,543,654,65]", "", 0, "match")
	expect(t, layer+"--got [210.1,321,432,543,654,65] --precision float16", "", 0, "match")
	expect(t, layer+"--got [12,123,234,345,456,560]", "", 1, "kernel_flip")
	expect(t, layer+"--got [210,321,432,543,7,65] --json", "", 1, `"verdict":"unexplained"`)
	expect(t, layer, "", 2, "--got")
	// With an int8 input, the uint8 kernel is the instruction's unsigned operand.
	expect(t, "diagnose conv2d --input [[[127,1,2,3,4]],[[127,1,1,1,1]]] --dtype int8 --kernel [[[[255]],[[255]]]] --kernel-dtype uint8"+
		" --got [32767,510,765,1020,1275]", "", 1, "saturation")
}

func TestThePortedExampleIsExplained(t *testing.T) {
	expect(t, "diagnose ../../examples/cases/ported.json", "", 1, "padding_split")
}
