package tensorio

import (
	"archive/zip"
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

func describe(t ops.AnyTensor, err error) string {
	if err != nil {
		return err.Error()
	}
	values := make([]float64, t.Spec().Shape.Len())
	for i := range values {
		values[i] = t.Float(i)
	}
	return fmt.Sprint(t.Spec().Shape, " ", values)
}

func TestEveryFormatGivesTheSameMatrix(t *testing.T) {
	paths, _ := filepath.Glob("testdata/same/*")
	for _, path := range append(paths, "testdata/same/plain.csv") {
		if got := describe(Load(path, Hint{}, limit.Limits{})); got != "3x4 [1.5 -2 3 4 5 6.25 -7 8 9 10 11 -12.5]" {
			t.Errorf("%s: %s", path, got)
		}
	}
}

func TestRefusalsNameTheFileAndTheCause(t *testing.T) {
	for name, cause := range map[string]string{
		"complex.npy": "complex", "elided-print.txt": "left out", "empty.csv": "is empty",
		"ragged.csv":                 "line 2 has 2 values",
		"shape-larger-than-data.npy": "cut short", "truncated.npy": "cut short", "absent.npy": "",
	} {
		if _, err := Load("testdata/refused/"+name, Hint{}, limit.Limits{}); err == nil ||
			!strings.Contains(err.Error(), name) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want %q", name, err, cause)
		}
	}
}

var texts = map[string]string{
	"Layer 1 weights\n\n1\t2,5\n;;\n3\t4\n":      "2x2 [1 2.5 3 4]",
	"sep=;\na;b\n1.234,5;2;\n3;−4;\n":            "2x2 [1234.5 2 3 -4]",
	"\"1,5\",2\n3,4":                             "2x2 [1.5 2 3 4]",
	"1,5 2\n3 4":                                 "2x2 [1.5 2 3 4]",
	"1, 2\r3, 4\r":                               "2x2 [1 2 3 4]",
	",0,1\n0,5,6\n1,7,8\n":                       "2x2 [5 6 7 8]",
	",a,b\n0,5,6\n1,7,8\n":                       "2x2 [5 6 7 8]",
	"| a | b |\n|---|---|\n| 1 | 2 |\n| 3 | 4 |": "2x2 [1 2 3 4]",
	"\xff\xfe1\x00,\x002\x00":                    "2 [1 2]",
	"1 2; 3 4":                                   "2x2 [1 2 3 4]",
	"A = [1, 2\n 3, 4];":                         "2x2 [1 2 3 4]",
	"[1 2]\n[3 4]":                               "2x2 [1 2 3 4]",
	"[\n  1,\n  2\n]":                            "2 [1 2]",
	"array([[ True, False]], dtype=bool)":        "1x2 [1 0]",
	"Parameter containing:\ntensor([nan, -inf], device='cpu')": "2 [NaN -Inf]",
	"tf.Tensor(\n[[1. 2.]], shape=(1, 2), dtype=float32)":      "1x2 [1 2]",
	"tensor(2.5)": "scalar [2.5]",
	"A =\n\n  1.0e+03 *\n\n Columns 1 through 2\n\n 1 2\n 4 5\n\n" +
		" Column 3\n\n 3\n 6\n": "2x3 [1000 2000 3000 4000 5000 6000]",
	"A(:,:,1) =\n 1 2\nA(:,:,2) =\n 3 4\n": "2x1x2 [1 2 3 4]",

	"x,2,3\n4,5,6":         `line 1, column 1: "x" is not a number`,
	"1,,3\n4,5,6":          "a cell is empty",
	"1,234\t5":             "may mark decimals or thousands",
	"#DIV/0!,2\n3,4":       `"#DIV/0!" is not a number`,
	"[[null, 1]]":          `"null" is not a number`,
	"```\n1.5;2,5\n```":    "2 [1.5 2.5]",
	"1,234\t5.5":           "2 [1234 5.5]",
	"1.500;2,5":            "use one decimal mark",
	"[[1, 2], [3]]":        "rows are ragged",
	"[[1, 2], 3]":          "rows are ragged",
	"[1 2] / 9":            "after its closing bracket",
	"[1 2":                 "never closed",
	"[[[[[[[[[1]]]]]]]]]":  "nested more than 8 deep",
	"just words":           "holds no numbers",
	`{"file":"self.json"}`: "names another file",
}

func TestTextAsPeopleWriteIt(t *testing.T) {
	for text, want := range texts {
		if got := describe(ParseText([]byte(text), Hint{}, limit.Limits{})); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestWrittenFilesReadBack(t *testing.T) {
	want := &ops.Tensor[uint8]{Shape: ops.Shape{1, 2, 1, 3}, Data: []uint8{0, 1, 2, 3, 4, 255}}
	for _, name := range []string{"y.npy", "y.csv", "y.json", "y.PNG"} {
		path := filepath.Join(t.TempDir(), name)
		if err := WriteFile(path, want, ops.NHWC); err != nil {
			t.Fatal(err)
		}
		if got := describe(Load(path, Hint{Layout: ops.NHWC}, limit.Limits{})); got != describe(want, nil) {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func readBytes(content []byte, member string, limits limit.Limits) (ops.AnyTensor, error) {
	return read(io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))), "", member, Hint{}, limits)
}

func TestAnArchiveThatInflatesHugelyIsRefused(t *testing.T) {
	var archive bytes.Buffer
	z := zip.NewWriter(&archive)
	for _, name := range []string{"a.npy", "b.npy"} {
		if _, err := z.CreateRaw(&zip.FileHeader{Name: name, Method: zip.Deflate, UncompressedSize64: 3 << 30}); err != nil {
			t.Fatal(err)
		}
	}
	if err := z.Close(); err != nil {
		t.Fatal(err)
	}
	for member, want := range map[string]string{"b": "over 200 times", "": "holds 2 arrays", "c": "choose from a, b"} {
		if got := describe(readBytes(archive.Bytes(), member, limit.Limits{})); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

var small = limit.Limits{Elements: 1 << 16}

func checkResult(t *testing.T, tensor ops.AnyTensor, err error) {
	if err == nil {
		tensor, err = catalog.Filled(tensor)
	}
	if err == nil && (tensor.Check() != nil || small.CheckShape(tensor.Spec().Shape) != nil) {
		t.Errorf("accepted %v: %v", tensor.Spec(), tensor.Check())
	}
}

func FuzzText(f *testing.F) {
	for text := range texts {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		tensor, err := ParseText(text, Hint{}, small)
		checkResult(t, tensor, err)
	})
}

func FuzzFile(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*/*.np?")
	for _, path := range paths {
		content, _ := os.ReadFile(path)
		f.Add(content)
	}
	var pngFile, jpegFile bytes.Buffer
	if writePNG(&pngFile, &ops.Tensor[uint8]{Shape: ops.Shape{3, 1, 2}, Data: make([]uint8, 6)}, ops.NCHW) != nil ||
		jpeg.Encode(&jpegFile, image.NewGray(image.Rect(0, 0, 3, 2)), nil) != nil {
		f.Fatal("cannot encode a picture")
	}
	f.Add(pngFile.Bytes())
	f.Add(jpegFile.Bytes())
	f.Fuzz(func(t *testing.T, content []byte) {
		tensor, err := readBytes(content, "", small)
		checkResult(t, tensor, err)
	})
}
