package dump

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/format/tensorio"
	"github.com/opexplorer/opexplorer/ops"
)

var small = limit.Limits{Elements: 1 << 12}

func safetensors(header, data string) string {
	return string(binary.LittleEndian.AppendUint64(nil, uint64(len(header)))) + header + data
}

func entry(name, dtype, shape string, start, end int) string {
	return fmt.Sprintf(`%q: {"dtype": %q, "shape": %s, "data_offsets": [%d, %d]}`, name, dtype, shape, start, end)
}

func object(entries ...string) string { return "{" + strings.Join(entries, ", ") + "}" }

// mixed lists its tensors in another order than that of their data.
var mixed = safetensors(object(`"__metadata__": {"format": "pt"}`,
	entry("a", "BF16", "[1]", 6, 8), entry("b", "F16", "[1]", 4, 6), entry("c", "F32", "[]", 0, 4),
	entry("d", "I8", "[2, 1]", 8, 10), entry("e", "U16", "[1]", 10, 12), entry("f", "F8_E4M3", "[1]", 12, 13),
), "\x00\x00\xc0\x3f"+"\x00\xc0"+"\x40\x40"+"\xff\x02"+"\xff\xff"+"\x00")

var damaged = map[string]string{
	"":                    "cut short before",
	mixed[:40]:            "claims a header",
	mixed[:len(mixed)-2]:  "cut short at 11",
	mixed + "x":           "goes on for 1 byte",
	safetensors("", ""):   "no JSON object",
	safetensors("{}", ""): "holds no tensor",

	safetensors(`{"a": 1}`, ""):                                 "needs a dtype",
	safetensors(object(entry("a", "U8", "[2]", 0, 1)), "x"):     "holds 1 byte",
	safetensors(object(entry("a", "U8", "[1]", 1, 2)), "xy"):    "must rise from 0",
	safetensors(object(entry("a", "U8", "[-1,-1]", 0, 1)), "x"): `its tensor "a"`,

	safetensors(object(entry("a", "U8", "[1]", 0, 1), entry("a", "U8", "[1]", 1, 2)), "xy"): `two tensors named "a"`,
}

func folder(t *testing.T, contents map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range contents {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// spell gives the name, the narrow type and the numbers of each tensor, or the error.
func spell(path string) string {
	d, err := Open(path, small)
	if err != nil {
		return err.Error()
	}
	defer d.Close()
	var all []string
	for _, t := range d.Tensors {
		text := t.Name + " " + t.Stored
		if data, err := t.Read(); err != nil {
			text += " unread"
		} else {
			for i := range data.Spec().Shape.Len() {
				text += fmt.Sprint(" ", data.Float(i))
			}
		}
		all = append(all, strings.Join(strings.Fields(text), " "))
	}
	return strings.Join(append(all, d.Notes...), "; ")
}

func TestSafetensorsAreInTheOrderOfTheirData(t *testing.T) {
	const want = "c 1.5; b float16 -2; a bfloat16 3; d -1 2; e 65535; f unread"
	for _, name := range []string{"d.safetensors", "d.st"} {
		if got := spell(filepath.Join(folder(t, map[string]string{name: mixed}), name)); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestDamagedSafetensorsAreRefused(t *testing.T) {
	for content, want := range damaged {
		path := filepath.Join(folder(t, map[string]string{"d.safetensors": content}), "d.safetensors")
		if got := spell(path); !strings.Contains(got, want) || !strings.Contains(got, "d.safetensors") {
			t.Errorf("%q: got %s, want %s", content, got, want)
		}
	}
}

func TestArchiveKeepsItsOrder(t *testing.T) {
	path, two := filepath.Join(t.TempDir(), "d.npz"), &ops.Tensor[float32]{Shape: ops.Shape{1}, Data: []float32{2}}
	arrays := []tensorio.Array{{Name: "z/1", Tensor: two}, {Name: "a", Tensor: two, Half: true}}
	if err := tensorio.WriteArchive(path, arrays); err != nil {
		t.Fatal(err)
	}
	if got, want := spell(path), "z/1 2; a float16 2"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFolders(t *testing.T) {
	const header = "{'descr': '|i1', 'fortran_order': False, 'shape': (1,)}\n"
	npy := "\x93NUMPY\x01\x00" + string([]byte{byte(len(header)), 0}) + header + "\xff"
	for want, contents := range map[string]map[string]string{
		"9_b 1 2; 10_a -1; 011 3":    {"10_a.npy": npy, "9_b.bin": "\x01\x02", "011.RAW": "\x03"},
		"saved -1":                   {"saved.bin": npy},
		"folder: ._a.bin, log.txt":   {"a.bin": "x", "._a.bin": "x", "log.txt": "x"},
		"a.bin: is empty":            {"a.bin": ""},
		"a.npy: ":                    {"a.npy": npy[:len(npy)-1]},
		"cut.bin: ":                  {"cut.bin": npy[:len(npy)-1]},
		`both "a.bin" and "a.npy"`:   {"a.bin": "x", "a.npy": npy},
		"no .npy, .bin or .raw file": {"log.txt": "x"},
	} {
		if got := spell(folder(t, contents)); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzSafetensors(f *testing.F) {
	f.Add([]byte(mixed))
	for content := range damaged {
		f.Add([]byte(content))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		tensors, _ := listSafetensors(io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))), small)
		for _, listed := range tensors {
			data, err := listed.Read()
			if err != nil {
				continue
			}
			if spec := data.Spec(); data.Check() != nil || spec.DType != listed.DType || spec.Shape.Len() != listed.Shape.Len() {
				t.Errorf("%q is listed as %v, and read as %v: %v", listed.Name, listed.Spec, spec, data.Check())
			}
		}
	})
}
