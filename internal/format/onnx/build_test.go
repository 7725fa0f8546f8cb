package onnx

import (
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// The builders spell out field numbers, so that they check the reader's names for them.

func nested(number protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(parts...))
}

func texts(number protowire.Number, list ...string) (b []byte) {
	for _, s := range list {
		b = append(b, nested(number, []byte(s))...)
	}
	return b
}

func unpacked(number protowire.Number, list ...int) (b []byte) {
	for _, v := range list {
		b = protowire.AppendVarint(protowire.AppendTag(b, number, protowire.VarintType), uint64(v))
	}
	return b
}

func packed(number protowire.Number, list ...int) []byte {
	var b []byte
	for _, v := range list {
		b = protowire.AppendVarint(b, uint64(v))
	}
	return nested(number, b)
}

func floatBytes(list ...float32) (b []byte) {
	for _, v := range list {
		b = protowire.AppendFixed32(b, math.Float32bits(v))
	}
	return b
}

func tensorProto(name string, element int, dims []int, data ...[]byte) []byte {
	return slices.Concat(unpacked(1, dims...), unpacked(2, element), texts(8, name), slices.Concat(data...))
}

func initializer(name string, element int, dims []int, data ...[]byte) []byte {
	return nested(5, tensorProto(name, element, dims, data...))
}

func floats(name string, dims []int, list ...float32) []byte {
	return initializer(name, 1, dims, nested(9, floatBytes(list...)))
}

func int64s(name string, list ...int) []byte {
	return initializer(name, 7, []int{len(list)}, packed(7, list...))
}

// typedInput makes a dimension of 0 dynamic.
func typedInput(name string, element int, dims ...int) []byte {
	var shape []byte
	for _, length := range dims {
		dim := unpacked(1, length)
		if length == 0 {
			dim = texts(2, "n")
		}
		shape = append(shape, nested(1, dim)...)
	}
	return nested(11, texts(1, name), nested(2, nested(1, unpacked(1, element), nested(2, shape))))
}

func input(dims ...int) []byte { return typedInput("x", 1, dims...) }

func op(name, output string, inputs []string, more ...[]byte) []byte {
	return nested(1, texts(1, inputs...), texts(2, output), texts(4, name), slices.Concat(more...))
}

func from(names ...string) []string { return names }

func with(name string, list ...int) []byte { return nested(5, texts(1, name), unpacked(8, list...)) }

func withText(name, text string) []byte { return nested(5, texts(1, name), texts(4, text)) }

func withFloat(name string, list ...float32) []byte {
	return nested(5, texts(1, name), nested(7, floatBytes(list...)))
}

func integers(name string, element int, dims []int, list ...int) []byte {
	return initializer(name, element, dims, packed(5, list...))
}

func uint8s(name string, dims []int, list ...int) []byte { return integers(name, 2, dims, list...) }
func int8s(name string, dims []int, list ...int) []byte  { return integers(name, 3, dims, list...) }

// declared gives the type of a value inside the graph.
func declared(name string, element int, dims ...int) []byte {
	return append(protowire.AppendTag(nil, 13, protowire.BytesType), typedInput(name, element, dims...)[1:]...)
}

func output(name string) []byte {
	return nested(12, texts(1, name), nested(2, nested(1, unpacked(1, 1))))
}

// file has the output y.
func file(parts ...[]byte) []byte { return fileOfSet(17, parts...) }

func fileOfSet(opset int, parts ...[]byte) []byte {
	return slices.Concat(unpacked(1, 8), nested(7, slices.Concat(parts...), output("y")), nested(8, unpacked(2, opset)))
}

// define follows a file with a function from p and q to r, in the domain "local".
func define(name string, nodes [][]byte, more ...[]byte) []byte {
	var body []byte
	for _, n := range nodes {
		body = append(protowire.AppendTag(body, 7, protowire.BytesType), n[1:]...)
	}
	return nested(25, texts(1, name), texts(4, "p", "q"), texts(5, "r"), body, texts(10, "local"),
		slices.Concat(more...))
}

// branch is a subgraph with the output r.
func branch(name string, parts ...[]byte) []byte {
	return nested(5, texts(1, name), nested(6, slices.Concat(parts...), output("r")))
}

func referring(name, to string) []byte { return nested(5, texts(1, name), texts(21, to)) }

var (
	own, microsoft = texts(7, "local"), texts(7, "com.microsoft")
	x, xw          = from("x"), from("x", "w")
	image          = input(0, 4, 8, 8)
	pool2          = with("kernel_shape", 2, 2)
)

// zeroWeights makes w a constant of that shape.
func zeroWeights(dims ...int) []byte {
	return slices.Concat(int64s("dims", dims...), op("ConstantOfShape", "w", from("dims")))
}
