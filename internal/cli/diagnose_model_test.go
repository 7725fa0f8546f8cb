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

// convModel slides 2 −1 over the three cells of x. rootModel goes on to Asin, which is not known, and Neg.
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
	const blindSpot = "A fault would be missed in the 1 layer not checked: root (Asin)."
	wrong := rightDump()
	wrong["neg"][1] = 7
	for wantStatus, dump := range []activations{rightDump(), wrong} {
		line := "diagnose --out= " + rootModel + dump.flag(t)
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
		skipped := last.NotChecked
		named := len(skipped) == 1 && skipped[0].Layer == "root" && skipped[0].Op == "Asin" && skipped[0].Reason != ""
		if last.Warning != blindSpot || !named {
			t.Errorf("the last line is %s", lines[1])
		}
	}
	expect(t, "diagnose "+convModel+rightDump().flag(t), "", 0, "Checked 1 of 1 layer.\nAll of them match.\n")
}

func TestStrictFailsOnWhatWasNotChecked(t *testing.T) {
	line := "diagnose --strict " + rootModel + rightDump().flag(t)
	expect(t, line, "", statusMismatch, "\nunchecked   root (Asin)")
	expect(t, line, "", statusMismatch, "Checked 2 of 3 layers.\nNone of those differs.")
	expect(t, line+" --json", "", statusMismatch, `{"layer":"root","op":"Asin","verdict":"unchecked","causes":[]`)
	expect(t, "diagnose --strict "+convModel+rightDump().flag(t), "", 0, "All of them match.")

	onlyInput := activations{"x": {3, 2, 3}}.flag(t)
	expect(t, "diagnose --strict "+convModel+onlyInput, "", statusMismatch, "unchecked   conv (Conv)")
	expect(t, "diagnose "+convModel+onlyInput, "", statusBadInput, "no layer could be checked")
}

// Each model is a stock export, beside the dump that its runtime gave.
func TestExportsMatchTheirDumps(t *testing.T) {
	dumps, _ := filepath.Glob("testdata/exports/*.npz")
	if len(dumps) == 0 {
		t.Fatal("there are no dumps")
	}
	for _, dump := range dumps {
		expect(t, "diagnose --strict "+modelBeside(dump)+" --got "+dump, "", 0, "All of them match.")
	}
}

func TestFieldTellsALocalFieldFromAWholeOne(t *testing.T) {
	const line = "field testdata/exports/se_expand.onnx"
	expect(t, line, "", 0, "7*")
	expect(t, line, "", 0, `* the local field; a global path exists: Mul "/Mul_output_0"`)
	expect(t, line+" --json", "", 0,
		`"size":null,"stride":null,"padding":null,"local":{"size":[7,7],"stride":[2,2],"padding":[3,3]},"global":true`)
}

func TestNaNThatFirstAppearsInASkippedLayerIsAMismatch(t *testing.T) {
	nan, dump := math.NaN(), rightDump()
	dump["root"][1], dump["neg"][1] = nan, nan
	expect(t, "diagnose --out= "+rootModel+dump.flag(t), "", statusMismatch, "The first that differs is root (Asin)")
	expect(t, "diagnose --out= --json "+rootModel+dump.flag(t), "", statusMismatch,
		`"op":"Asin","verdict":"unexplained"`)
	delete(dump, "root")
	expect(t, "diagnose --out= "+rootModel+dump.flag(t), "", statusMismatch, "it comes from this layer or from one")

	inherited := activations{"x": {3, 2, nan}, "conv": {4, nan}, "root": {2, nan}, "neg": {-2, nan}}
	expect(t, "diagnose "+rootModel+inherited.flag(t), "", 0, "None of those differs")
}

func TestTheFieldViewRefusesGot(t *testing.T) {
	flag, stack := rightDump().flag(t), filepath.Join(t.TempDir(), "stack.json")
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
