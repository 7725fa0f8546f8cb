package cli

import (
	"strings"
	"testing"
)

func TestExplainClassifiesOperands(t *testing.T) {
	const packed = "explain elemwise --a 2x3x5x4 --b 3x1x4 --at 0,0"
	expect(t, packed, "", 0, "packed by 4 x=3 y=5")
	expect(t, packed, "", 0, "b  (2,3,5,4):(0,4,0,1)  channel x=1 y=1 z=5")
	expect(t, packed+" --json", "", 0,
		`"image2d_pack4":{"row_axes":1,"collapsed":"(2,3,5,4):(0,4,0,1)","class":"channel x=1 y=1 z=5"}`)
	stdout, _, _ := command(t, "explain elemwise --a 2x3x4x5 --b 3x1x1 --at 0,0", "")
	if !strings.Contains(stdout, "channel x=2 y=3 z=20") || strings.Contains(stdout, "Image2DPack4") {
		t.Errorf("five elements make no pixel:\n%s", stdout)
	}
}
