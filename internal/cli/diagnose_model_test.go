package cli

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/format/tensorio"
	"github.com/opexplorer/opexplorer/ops"
)

// convModel slides 2 −1 over the three cells of x. rootModel goes on to Sqrt, for which there is no case, and Neg.
const (
	convModel = "testdata/models/conv.onnx"
	rootModel = "testdata/models/root.onnx"
)

type activations map[string][]float64

func rightDump() activations {
	return activations{"x": {3, 2, 3}, "conv": {4, 1}, "root": {2, 1}, "neg": {-2, -1}}
}

// npz returns a dump, each of whose members has gone through edit.
func (a activations) npz(t *testing.T, edit func([]byte) []byte) []byte {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	var content bytes.Buffer
	archive, path := zip.NewWriter(&content), filepath.Join(t.TempDir(), "member.npy")
	for _, name := range slices.Sorted(maps.Keys(a)) {
		tensor, err := ops.New(ops.Spec{Shape: ops.Shape{1, 1, 1, len(a[name])}})
		check(err)
		for i, v := range a[name] {
			tensor.SetFloat(i, v)
		}
		check(tensorio.WriteFile(path, tensor, ops.NCHW))
		npy, err := os.ReadFile(path)
		check(err)
		member, err := archive.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: zip.Store})
		check(err)
		_, err = member.Write(edit(npy))
		check(err)
	}
	check(archive.Close())
	return content.Bytes()
}

// gotFlag saves a dump, and returns the flag that names it.
func gotFlag(t *testing.T, dump []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "dump.npz")
	if err := os.WriteFile(path, dump, 0o600); err != nil {
		t.Fatal(err)
	}
	return " --got " + path
}

func (a activations) flag(t *testing.T) string {
	t.Helper()
	return gotFlag(t, a.npz(t, slices.Clone))
}

func TestADamagedDumpIsBadInput(t *testing.T) {
	whole := rightDump().npz(t, slices.Clone)
	flipped := slices.Clone(whole)
	// The last member, x, ends in a data descriptor. Its last value comes just before that.
	flipped[bytes.LastIndex(whole, []byte("PK\x07\x08"))-1] ^= 1
	for want, dump := range map[string][]byte{`member "x.npy"`: flipped, "cut short": whole[:len(whole)/2]} {
		stdout, stderr, status := command(t, "diagnose "+rootModel+gotFlag(t, dump), "")
		if status != statusBadInput || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("status %d, want %q in\n%s%s", status, want, stdout, stderr)
		}
	}
}

func TestABadMemberWithARightChecksumIsDamage(t *testing.T) {
	for want, edit := range map[string]func([]byte) []byte{
		"holds only 4 bytes":    func(npy []byte) []byte { return npy[:len(npy)-4] },
		"damaged in its member": func(npy []byte) []byte { return npy[1:] },
	} {
		flag := gotFlag(t, rightDump().npz(t, edit))
		expect(t, "diagnose "+rootModel+flag, "", statusBadInput, want)
	}
}

func TestTheClosingLineNamesWhatWasNotChecked(t *testing.T) {
	const blindSpot = "A fault would be missed in the 1 layer not checked: root (Sqrt)."
	wrong := rightDump()
	wrong["neg"][1] = 7
	for wantStatus, dump := range []activations{rightDump(), wrong} {
		line := "diagnose " + rootModel + dump.flag(t)
		text, _, status := command(t, line, "")
		if status != wantStatus || !strings.HasSuffix(text, blindSpot+"\n") || strings.Contains(text, "All of them") {
			t.Errorf("status %d, want %d, and\n%s", status, wantStatus, text)
		}
		text, _, _ = command(t, line+" --json", "")
		lines := slices.Collect(strings.Lines(text))
		var last layerDiagnosis
		if len(lines) != 2 || json.Unmarshal([]byte(lines[1]), &last) != nil {
			t.Fatalf("want a line for each checked layer, got\n%s", text)
		}
		want := []skippedLayer{{"root", "Sqrt", "there is no case for Sqrt"}}
		if last.Warning != blindSpot || !slices.Equal(last.NotChecked, want) {
			t.Errorf("the last line is %s", lines[1])
		}
	}
	expect(t, "diagnose "+convModel+rightDump().flag(t), "", 0, "Checked 1 of 1 layer.\nAll of them match.\n")
}

func TestNaNThatFirstAppearsInASkippedLayerIsAMismatch(t *testing.T) {
	nan, dump := math.NaN(), rightDump()
	dump["root"][1], dump["neg"][1] = nan, nan
	expect(t, "diagnose "+rootModel+dump.flag(t), "", statusMismatch, "The first that differs is root (Sqrt)")
	expect(t, "diagnose --json "+rootModel+dump.flag(t), "", statusMismatch, `"op":"Sqrt","verdict":"unexplained"`)
	delete(dump, "root")
	expect(t, "diagnose "+rootModel+dump.flag(t), "", statusMismatch, "from one that the dump lacks")

	inherited := activations{"x": {3, 2, nan}, "conv": {4, nan}, "root": {2, nan}, "neg": {-2, nan}}
	expect(t, "diagnose "+rootModel+inherited.flag(t), "", 0, "None of those differs")
}

func TestTheFieldViewRefusesGot(t *testing.T) {
	flag, stack := rightDump().flag(t), filepath.Join(t.TempDir(), "stack.json")
	expect(t, rootModel+flag, "", statusBadInput, "opexplorer diagnose "+rootModel+flag)
	expect(t, "field 8x8,conv3 -o "+stack, "", 0, "")
	expect(t, stack+flag, "", statusBadInput, "is a stack, which has no values")
	expect(t, flag, "", statusBadInput, "--got needs an operator")
}

func TestFieldReadsTheFirstOperatorSet(t *testing.T) {
	expect(t, "field testdata/models/pad1.onnx", "", 0, "1x4x10x10")
}

func TestAnEmptyOrSecondGotIsRefused(t *testing.T) {
	expect(t, "diagnose ../../examples/cases/ported.json --got=", "", statusBadInput, "it is empty")
	expect(t, "diagnose pad --input [1] --got [2] --got [1]", "", statusBadInput, `already "[2]"`)
}
