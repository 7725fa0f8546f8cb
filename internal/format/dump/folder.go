package dump

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/format/tensorio"
	"github.com/opexplorer/opexplorer/ops"
)

func isTensorFile(path string) bool {
	return slices.Contains([]string{".npy", ".bin", ".raw"}, files.Extension(path))
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// openFolder names each tensor after its file, without the extension.
func openFolder(path string, limits limit.Limits) (*Dump, error) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(entries, func(a, b os.DirEntry) int { return compareNaturally(stem(a.Name()), stem(b.Name())) })
	d, fileOf := &Dump{}, map[string]string{}
	var strays []string
	for _, entry := range entries {
		name := entry.Name()
		// macOS leaves a hidden twin, ._NAME, beside each file that it copies.
		if entry.IsDir() || strings.HasPrefix(name, ".") || !isTensorFile(name) {
			strays = append(strays, words.Plain(name))
			continue
		}
		t, err := openTensorFile(filepath.Join(path, name), limits)
		if err != nil {
			return nil, files.Named(words.Plain(name), err)
		}
		if twin := fileOf[t.Name]; twin != "" {
			return nil, fmt.Errorf("has both %s and %s; keep one file for each tensor", words.Quote(twin), words.Quote(name))
		}
		d.Tensors, fileOf[t.Name] = append(d.Tensors, t), name
	}
	if len(d.Tensors) == 0 {
		return nil, fmt.Errorf("is a folder with no .npy, .bin or .raw file among its %s", words.Plural(len(entries), "item"))
	}
	const mostNamed = 5
	if len(strays) > mostNamed {
		strays = append(strays[:mostNamed], fmt.Sprintf("and %d more", len(strays)-mostNamed))
	}
	if len(strays) > 0 {
		d.Notes = []string{"passed over what is no tensor in the folder: " + strings.Join(strays, ", ")}
	}
	return d, nil
}

var digitsOrOthers = regexp.MustCompile(`[0-9]+|[^0-9]+`)

// compareNaturally orders runs of digits by their value, so that 9_relu comes before 10_conv.
func compareNaturally(a, b string) int {
	isNumber := func(run string) bool { return '0' <= run[0] && run[0] <= '9' }
	runsA, runsB := digitsOrOthers.FindAllString(a, -1), digitsOrOthers.FindAllString(b, -1)
	return slices.CompareFunc(runsA, runsB, func(x, y string) int {
		if !isNumber(x) || !isNumber(y) {
			return strings.Compare(x, y)
		}
		x, y = strings.TrimLeft(x, "0"), strings.TrimLeft(y, "0")
		return cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(x, y))
	})
}

const npyMagic = "\x93NUMPY"

// openTensorFile leaves the file closed, since a folder may have more than a process may open.
func openTensorFile(path string, limits limit.Limits) (*Tensor, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("is not a regular file")
	case info.Size() == 0:
		return nil, errors.New("is empty; was it closed before the program ended?")
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	// numpy.save, given an open file, writes its format under any name.
	header, err := tensorio.ReadHeader(f, info.Size())
	if err == nil {
		read := func() (ops.AnyTensor, error) { return tensorio.ReadFile(path, tensorio.Hint{}, limits) }
		return described(stem(path), header, read), nil
	}
	start := make([]byte, len(npyMagic))
	_, _ = f.ReadAt(start, 0) // A short file has zeros here.
	if files.Extension(path) == ".npy" || string(start) == npyMagic {
		return nil, err
	}
	const widest = 8
	if err := limits.CheckShape(ops.Shape{int(info.Size() / widest)}); err != nil {
		return nil, err
	}
	spec := ops.Spec{DType: ops.Uint8, Shape: ops.Shape{int(info.Size())}}
	read := func() (ops.AnyTensor, error) {
		stored, err := readBytes(info.Size(), func(into []byte) error { return readStart(path, into) })
		return &ops.Tensor[uint8]{Shape: spec.Shape, Data: stored}, files.Named(path, err)
	}
	return &Tensor{Name: stem(path), Spec: spec, Raw: true, read: read}, nil
}

func readStart(path string, into []byte) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.ReadFull(f, into)
	return err
}
