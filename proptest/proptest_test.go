package proptest_test

import (
	"testing"

	"github.com/opexplorer/opexplorer/proptest"
)

func TestQuantizedConvolutions(t *testing.T) {
	proptest.Check(t, proptest.Options{
		Cases: 200, Ops: []string{"conv2d", "depthwise_conv2d"}, Set: []string{"dtype=uint8,int8"},
	})
}
