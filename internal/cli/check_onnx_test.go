package cli

import (
	"math"
	"os"
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
)

func message(number protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(parts...))
}

func whole(number protowire.Number, v uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), v)
}

// The model gives a = Neg(x), and b = OP(a).
func TestCheckHoldsEveryOutputOfAnONNXTest(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Mkdir("test_data_set_0", 0o700); err != nil {
		t.Fatal(err)
	}
	node := func(op, input, output string) []byte {
		return message(1, message(1, []byte(input)), message(2, []byte(output)), message(4, []byte(op)))
	}
	float := func(number protowire.Number, name string) []byte {
		return message(number, message(1, []byte(name)), message(2, message(1, whole(1, 1))))
	}
	list := func(values ...float32) []byte {
		var raw []byte
		for _, v := range values {
			raw = protowire.AppendFixed32(raw, math.Float32bits(v))
		}
		return slices.Concat(whole(1, uint64(len(values))), whole(2, 1), message(9, raw))
	}
	for _, test := range []struct {
		op     string
		b      []byte
		status int
		want   string
	}{
		{"Relu", list(0, 2.001), 0, "1 passed"},
		{"Relu", list(0, 2.01), 1, `ref: "b": 1 of 2 cells differ`},
		{"Relu", list(0), 1, "but expect is float32 1"},
		{"Relu", list(0, 2)[:9], 2, "output_1.pb"},
		{"Mystery", list(0, 2), 0, "1 skipped"},
	} {
		graph := message(7, node("Neg", "x", "a"), node(test.op, "a", "b"),
			float(11, "x"), float(12, "a"), float(12, "b"))
		for name, content := range map[string][]byte{
			"model.onnx":                  slices.Concat(whole(1, 8), graph, message(8, whole(2, 17))),
			"test_data_set_0/input_0.pb":  list(1, -2),
			"test_data_set_0/output_0.pb": list(-1, 2),
			"test_data_set_0/output_1.pb": test.b,
		} {
			if err := os.WriteFile(name, content, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		expect(t, "check .", "", test.status, test.want)
	}
}
