package network_test

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/format/tensorio"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ops/network"
)

// exports has stock exports of tiny models, each beside what its own runtime computed.
const exports = "../../internal/cli/testdata/exports/"

func models(tb testing.TB) []string {
	tb.Helper()
	onnx, _ := filepath.Glob(exports + "*.onnx")
	tflite, _ := filepath.Glob(exports + "*.tflite")
	if len(onnx) == 0 || len(tflite) == 0 {
		tb.Fatal("found no models in", exports)
	}
	// One leaves the size of its input open.
	return append(slices.DeleteFunc(onnx, func(path string) bool { return path == exports+"upsize.onnx" }), tflite...)
}

func load(t *testing.T, path string, options network.Options) *network.Network {
	t.Helper()
	n, err := network.Load(path, options)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func dumped(t *testing.T, path string, values []network.Value) (tensors []ops.AnyTensor) {
	t.Helper()
	for _, v := range values {
		member := strings.TrimSuffix(path, filepath.Ext(path)) + ".npz:" + v.Name
		tensor, err := tensorio.ReadFile(member, catalog.Hint{}, limit.Limits{})
		if err != nil {
			t.Fatal(err)
		}
		tensors = append(tensors, tensor)
	}
	return tensors
}

func run(t *testing.T, n *network.Network, inputs []ops.AnyTensor) []ops.AnyTensor {
	t.Helper()
	outputs := n.NewOutputs()
	if err := n.Run(outputs, inputs...); err != nil {
		t.Error(err)
	}
	return outputs
}

func TestExportsGiveWhatTheirRuntimesGave(t *testing.T) {
	// The share of the largest output. ONNX leaves the rounding of a code to the runtime, and one flipped code spreads.
	tolerances := map[string]float64{"half.onnx": 2e-3, "qdq.onnx": 1e-2, "qop.onnx": 1e-2, "net_i8.tflite": 0}
	for _, path := range models(t) {
		for _, isa := range fast.ISAs() {
			n := load(t, path, network.Options{Fast: fast.Options{ISA: isa}})
			tolerance, ok := tolerances[filepath.Base(path)]
			if !ok {
				tolerance = 1e-5
			}
			want := dumped(t, path, n.Outputs())
			for i, got := range run(t, n, dumped(t, path, n.Inputs())) {
				largest, furthest := 0.0, 0.0
				for j := range want[i].Spec().Shape.Len() {
					largest = max(largest, math.Abs(want[i].Float(j)))
					furthest = max(furthest, math.Abs(got.Float(j)-want[i].Float(j)))
				}
				if !(furthest <= tolerance*largest) {
					t.Errorf("%s on %s: output %d is off by %g of %g", path, isa, i, furthest, largest)
				}
			}
		}
	}
}

func TestRunsAllocateNothingAndIgnoreTheThreads(t *testing.T) {
	for _, path := range models(t) {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		one, err := network.LoadBytes(content, network.Options{Fast: fast.Options{Threads: 1}})
		if err != nil {
			t.Fatal(err)
		}
		clear(content) // The network has its own weights.
		three := load(t, path, network.Options{Fast: fast.Options{Threads: 3}})
		inputs := dumped(t, path, one.Inputs())
		want, outputs := run(t, one, inputs), three.NewOutputs()
		if allocations := testing.AllocsPerRun(3, func() { err = three.Run(outputs, inputs...) }); allocations > 0 {
			t.Errorf("%s: a run allocates %v times", path, allocations)
		}
		if err != nil || !reflect.DeepEqual(outputs, want) {
			t.Errorf("%s: three threads from the path differ from one from the bytes (%v)", path, err)
		}
		var wg sync.WaitGroup
		for range 3 {
			wg.Go(func() {
				if !reflect.DeepEqual(run(t, three, inputs), want) {
					t.Errorf("%s: runs at the same time disturb each other", path)
				}
			})
		}
		wg.Wait()
	}
}

func TestMisuseIsAnError(t *testing.T) {
	const path = exports + "se_expand.onnx"
	n := load(t, path, network.Options{})
	x, outputs := dumped(t, path, n.Inputs())[0], n.NewOutputs()
	within := rawmem.Over(outputs[0].Spec(), rawmem.Bytes(x)[:len(rawmem.Bytes(outputs[0]))])
	failure := func(_ *network.Network, err error) error { return err }
	for want, err := range map[string]error{
		"inputs number 0":               n.Run(outputs),
		"outputs number 0":              n.Run(nil, x),
		"is missing":                    n.Run(outputs, nil),
		"but the network need":          n.Run(outputs, x.Reshape(ops.Shape{x.Spec().Shape.Len()}, ops.Quantization{})),
		"shares memory":                 n.Run([]ops.AnyTensor{within}, x),
		"dynamic dimensions":            failure(network.Load(exports+"upsize.onnx", network.Options{})),
		"nil or empty":                  new(network.Network).Run(outputs, x),
		"is empty":                      failure(network.LoadBytes(nil, network.Options{})),
		"no such file":                  failure(network.Load(exports+"none.onnx", network.Options{})),
		`has no tensor "z"`:             failure(network.Load(path, network.Options{Outputs: []string{"z"}})),
		`has no input "z"`:              failure(network.Load(path, shaped("z", 1))),
		"threads -1":                    failure(network.Load(path, network.Options{Fast: fast.Options{Threads: -1}})),
		"must not be negative":          failure(network.Load(path, network.Options{MaxMemory: -1})),
		`Conv "`:                        failure(network.Load(path, shaped("", 1, 77, 8, 8))),
		"more than the limit of 1000 B": failure(network.Load(path, network.Options{MaxMemory: 1000})),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

// Whatever the bytes, loading fails or gives a network that runs.
func FuzzLoadAndRun(f *testing.F) {
	for _, path := range models(f) {
		content, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(content)
		f.Add(content[:len(content)*2/3])
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		n, err := network.LoadBytes(content, network.Options{MaxMemory: 16 << 20})
		if err != nil {
			return
		}
		var inputs []ops.AnyTensor
		for _, v := range n.Inputs() {
			input, err := ops.New(v.Spec)
			if err != nil {
				t.Fatal(err)
			}
			inputs = append(inputs, input)
		}
		_ = n.Run(n.NewOutputs(), inputs...) // The data may be at fault.
	})
}

// shaped gives one input a shape.
func shaped(input string, shape ...int) network.Options {
	return network.Options{InputShapes: map[string]ops.Shape{input: shape}}
}
