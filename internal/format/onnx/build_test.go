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

func file(parts ...[]byte) []byte {
	return slices.Concat(unpacked(1, 8), nested(7, parts...), nested(8, unpacked(2, 17)))
}

// zeroWeights makes w a constant of that shape.
func zeroWeights(dims ...int) []byte {
	return slices.Concat(int64s("dims", dims...), op("ConstantOfShape", "w", from("dims")))
}
