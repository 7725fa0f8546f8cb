package ref_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A mistake shared by ref and fast would pass every comparison. So ref may
// import nothing of the project but ops, and may not call the parts of ops that
// derive sizes, padding or broadcasting.
func TestRefDerivesEverythingItself(t *testing.T) {
	paths, err := filepath.Glob("*.go")
	if err != nil || len(paths) < 2 {
		t.Fatalf("found %v: %v", paths, err)
	}
	for _, path := range slices.DeleteFunc(paths, func(p string) bool { return strings.HasSuffix(p, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range file.Imports {
			if name := spec.Path.Value; strings.Contains(name, ".") && name != `"github.com/opexplorer/opexplorer/ops"` {
				t.Errorf("%s imports %s", path, name)
			}
		}
		ast.Inspect(file, func(node ast.Node) bool {
			if s, ok := node.(*ast.SelectorExpr); ok && (s.Sel.Name == "Output" || s.Sel.Name == "Geometry") {
				t.Errorf("%s uses %s", path, s.Sel.Name)
			}
			return true
		})
	}
}
