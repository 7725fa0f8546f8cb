package codegen

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite constants.txt")

// enumeration returns the line for a block of constants that counts from iota, or "".
func enumeration(declaration ast.Decl) string {
	block, ok := declaration.(*ast.GenDecl)
	if !ok || block.Tok != token.CONST {
		return ""
	}
	first := block.Specs[0].(*ast.ValueSpec)
	if first.Type == nil || fmt.Sprint(first.Values) != "[iota]" {
		return ""
	}
	line := fmt.Sprint(first.Type)
	for _, spec := range block.Specs {
		line += " " + spec.(*ast.ValueSpec).Names[0].Name
	}
	return line + "\n"
}

func TestConstantsAreThoseOfOps(t *testing.T) {
	paths, _ := filepath.Glob("../../../ops/*.go")
	var lines []string
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			lines = append(lines, enumeration(declaration))
		}
	}
	slices.Sort(lines)
	want := strings.Join(lines, "")
	if *update {
		if err := os.WriteFile("constants.txt", []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if strings.ReplaceAll(goConstants, "\r", "") != want {
		t.Errorf("constants.txt is out of date; run this test with -update to get\n%s", want)
	}
}
