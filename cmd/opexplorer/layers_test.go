package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

// layers is the diagram of docs/architecture.md, from the bottom up. A folder
// stands for all below it that is not listed itself.
var layers = []string{
	"internal/base/broadcast internal/base/sealed internal/base/window examples",
	"ops",
	"internal/base",
	"internal/kernel ops/ref ops/fast internal/cases",
	"internal/graph",
	"internal/format",
	"internal/teach internal/judge internal/kernel/kerneltest",
	"ui proptest ops/network",
	"cmd internal/cli internal/dev",
}

// layerOf returns a package's height in layers, or -1.
func layerOf(dir string) int {
	for ; dir != "."; dir = path.Dir(dir) {
		for height, layer := range layers {
			if slices.Contains(strings.Fields(layer), dir) {
				return height
			}
		}
	}
	return -1
}

// The files are parsed, not built, so that those of every platform count.
func TestImportsRunOneWay(t *testing.T) {
	const module = "github.com/opexplorer/opexplorer/"
	root, imports := os.DirFS("../.."), 0
	for _, top := range []string{"cmd", "internal", "ops", "proptest", "ui"} {
		err := fs.WalkDir(root, top, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.ImportsOnly)
			if err != nil {
				return err
			}
			height := layerOf(path.Dir(name))
			if height < 0 {
				t.Errorf("%s is in no layer", name)
			}
			for _, spec := range file.Imports {
				if imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module); ours {
					imports++
					if layerOf(imported) > height {
						t.Errorf("%s imports %s, which lies above it", name, imported)
					}
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if imports == 0 {
		t.Errorf("found no import of %s", module)
	}
}
