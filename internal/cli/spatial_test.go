package cli

import "testing"

func TestWindowsOfOneToThreeAxes(t *testing.T) {
	const signal = "conv1d --input [1,2,3,4] --kernel [1,0,-1] "
	expect(t, "run "+signal+"--padding 1 --json", "", 0, `"shape":[1,1,4],"data":[-2,-2,-2,3]`)
	expect(t, "run "+signal+"--padding 2,0 --layout nhwc --json", "", 0, `"shape":[1,4,1],"data":[-1,-2,-2,-2]`)
	expect(t, "run "+signal+"--activation relu_n1_to_1 --padding 1 --json", "", 0, `"data":[-1,-1,-1,1]`)
	expect(t, "run "+signal+"--stride 2x2", "", 2, "spatial axes: 1, not 2")
	expect(t, "run conv1d --input 1x1x4x4 --kernel 3", "", 2, "at most 3 axes: batch, channels, width")
	expect(t, "run conv --input 5x5 --kernel sobel_x", "", 0, "1x1x3x3")
	expect(t, "run conv3d --input 4 --kernel 2 --stride 1x2x2", "", 0, "1x1x3x2x2")
	expect(t, "run conv_transpose1d --input [1,10] --kernel [1,2,3] --stride 2 --json", "", 0, `[1,2,13,20,30]`)
	expect(t, "run max_pool --input 4x4x4 --window 2", "", 0, "4x4x3")
	expect(t, "run max_pool --input 4x4x4 --window 2x2x2", "", 0, "1x1x3x3x3")
	expect(t, "run avg_pool1d --input [-2,-1,2] --dtype int8 --input-scale 0.5 --window 2 --json", "", 0, `[-2,1]`)
	expect(t, "explain "+signal+"--padding 1 --layout nhwc --at 3", "", 0, "output[0,3,0] = 3")
	expect(t, "diagnose "+signal+"--padding 1 --got [2,2,2,-3]", "", 1, ".reshape(1, 1, 3).flip(2,)")
	const volume = "conv3d --input [[[1,2],[3,4]],[[5,6],[7,9]]] --kernel [[[1]],[[10]]] --padding same "
	expect(t, "diagnose "+volume+"--got [[[10,20],[30,40]],[[51,62],[73,94]]]", "", 1, "split [[1,0],[0,0],[0,0]]")
	expect(t, "verify --op conv3d,avg_pool1d --cases 20 --seed 1", "", 0, "equals ref")
}
