package modelfile

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
)

func casesOf(g *graph.Graph) (cases []ops.Case, err error) {
	for _, layer := range g.Layers {
		c, _, err := model.Case(layer, limit.Limits{})
		if err != nil {
			return nil, err
		}
		cases = append(cases, c)
	}
	return cases, nil
}

func TestReadTellsTheFormatFromTheBytes(t *testing.T) {
	for name, format := range map[string]string{"circ.onnx": "ONNX", "conv1d.tflite": "TFLite"} {
		content, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		if g, err := Read(content, model.Options{}); err != nil || g.Format != format {
			t.Errorf("%s: %v", name, err)
		}
		for _, cut := range []int{0, 3, len(content) / 2} {
			if _, err := Read(content[:cut], model.Options{}); err == nil {
				t.Errorf("the first %d bytes of %s were read", cut, name)
			}
		}
	}
}

// A snapshot must give the same cases. A model left on disk may refuse instead.
func TestSavingAModelAnewChangesNoLayer(t *testing.T) {
	for _, name := range []string{"circ.onnx", "conv1d.tflite"} {
		content, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(t.TempDir(), name)
		save := func(content []byte) {
			if err := os.WriteFile(path, content, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		for _, snapshot := range []bool{true, false} {
			for _, later := range [][]byte{nil, make([]byte, len(content)+1)} {
				save(content)
				m, err := Open(path, model.Options{Snapshot: snapshot})
				if err != nil {
					t.Fatal(err)
				}
				before, err := casesOf(m)
				if err != nil || len(before) == 0 {
					t.Fatalf("%s has %d cases: %v", name, len(before), err)
				}
				save(later)
				after, err := casesOf(m)
				refused := !snapshot && errors.Is(err, model.ErrChanged)
				if !refused && !reflect.DeepEqual(before, after) {
					t.Errorf("%s, snapshot %v, now %d bytes: other cases; %v", name, snapshot, len(later), err)
				}
			}
		}
	}
}
