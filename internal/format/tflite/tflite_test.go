package tflite

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/graph/model"
)

func strided(h, w int32) record { return record{1: w, 2: h} }

func chain() *net {
	n := newNet(0, 1, 8, 6, 4)
	x := n.op("CONV_2D", 1, strided(2, 1), 0, n.constant(0, make([]float32, 72), 4, 3, 3, 2), -1)
	x = n.op("PAD", 0, nil, x, n.ints(0, 0, 1, 1, 2, 0, 0, 0))
	x = n.op("DEPTHWISE_CONV_2D", 2, record{0: int8(1), 1: int32(1), 2: int32(1), 5: int32(2)}, x,
		n.constant(0, make([]float32, 72), 1, 3, 3, 8))
	x = n.op("DEPTH_TO_SPACE", 94, record{0: int32(2)}, x)
	x = n.op("SPACE_TO_DEPTH", 19, record{0: int32(4)}, x)
	x = n.op("RESIZE_BILINEAR", 15, record{3: true}, x, n.ints(3, 5))
	x = n.op("CONCATENATION", 10, record{0: int32(-1)}, x, n.op("GELU", 0, nil, x))
	x = n.op("SPLIT", 0, nil, n.ints(3), x)
	n.operators[len(n.operators)-1][2] = []int32{x, n.tensor("rest", 0)}
	x = n.op("MUL", 0, nil, x, n.op("MEAN", 27, record{0: true}, x, n.ints(2, 1)))
	x = n.op("RESHAPE", 0, nil, x, n.ints(-1, 480))
	n.op("FULLY_CONNECTED", 0, nil, x, n.constant(0, make([]float32, 480), 1, 480))
	return n
}

func TestEveryCutIsRefused(t *testing.T) {
	content := chain().file()
	for length := range content {
		if _, err := Read(content[:length], model.Options{}); err == nil {
			t.Fatalf("%d of %d bytes were accepted", length, len(content))
		}
	}
}

func TestDamage(t *testing.T) {
	for want, damage := range map[string]func(*net){
		"cyclic":               func(n *net) { n.operators[0][1] = n.operators[1][2] },
		"already has a source": func(n *net) { n.operators[1][2] = []int32{0} },
		"no tensor 999":        func(n *net) { n.operators[0][1] = []int32{999} },
		"uses code 99":         func(n *net) { n.operators[0][0] = int32(99) },
		"uses buffer 99":       func(n *net) { n.tensors[1][2] = int32(99) },
		"truncated":            func(n *net) { n.buffers[1] = record{1: int64(8), 2: int64(-1)} },
	} {
		n := chain()
		damage(n)
		if _, err := Read(n.file(), model.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTensorsSharingOneLongName(t *testing.T) {
	n := newNet(0, 1)
	for range 1000 {
		n.tensor("t", 0)
	}
	n.tensor(strings.Repeat("long", 1<<14), 0)
	content := n.file()
	main := all(newFlatbuffer(content).follow(0), modelSubgraphs)[0]
	at, _ := main.vector(graphTensors, 4)
	tensors := all(main, graphTensors)
	for i := range tensors {
		from := at + 4*int64(i)
		binary.LittleEndian.PutUint32(content[from:], uint32(tensors[len(tensors)-1].at-from))
	}
	if _, err := Read(content, model.Options{}); err == nil || !strings.Contains(err.Error(), "more tensors") {
		t.Errorf("got %v", err)
	}
}

func all(t table, slot int) (tables []table) {
	for _, entry := range t.tables(slot) {
		tables = append(tables, entry)
	}
	return tables
}
