package broadcast

import (
	"fmt"
	"testing"
)

func TestAsImage(t *testing.T) {
	for _, c := range []struct {
		operand, output []int
		want            string
	}{
		{[]int{3, 1, 4}, []int{2, 3, 5, 4}, "(2,3,5,4):(0,4,0,1) channel x=1 y=1 z=5"},
		{[]int{3, 1, 4}, []int{2, 6, 3, 5, 4}, "(12,3,5,4):(0,4,0,1) channel x=1 y=1 z=5"},
		{[]int{4}, []int{1, 7, 4}, "(1,7,4):(0,0,1) channel x=1 y=1 z=7"},
		{[]int{3, 1, 4}, []int{3, 5, 4}, "(3,5,4):(4,0,1) general"},
		{nil, []int{3, 5, 4}, "(3,20):(0,0) general"},
		{[]int{5, 4}, []int{3, 5, 4}, "(3,20):(0,1) row x=3 y=20"},
	} {
		image, ok := Stretch(c.operand, c.output).AsImage()
		if got := fmt.Sprint(image.Collapsed, image.Class); !ok || got != c.want {
			t.Errorf("%v in %v is %s, want %s", c.operand, c.output, got, c.want)
		}
	}
	for _, output := range [][]int{{}, {4}, {4, 3}} {
		if _, ok := Stretch(nil, output).AsImage(); ok {
			t.Errorf("%v has no rows of pixels", output)
		}
	}
}
