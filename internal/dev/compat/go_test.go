package compat

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	_ "github.com/opexplorer/opexplorer/proptest" // so that a change to it runs this test again
)

const module = "github.com/opexplorer/opexplorer/"

func TestGoAPI(t *testing.T) {
	const format = "{{.ImportPath}} {{.Name}} {{.Export}}"
	out, err := exec.Command("go", "list", "-export", "-deps", "-f", format, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	exports := map[string]string{}
	var public []string
	for line := range strings.Lines(string(out)) {
		fields := strings.SplitN(strings.TrimRight(line, "\r\n"), " ", 3)
		exports[fields[0]] = fields[2]
		importable := strings.HasPrefix(fields[0], module) && !strings.Contains(fields[0], "/internal/")
		if importable && fields[1] != "main" && fields[2] != "" {
			public = append(public, fields[0])
		}
	}
	open := func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) }
	packages := importer.ForCompiler(token.NewFileSet(), "gc", open)
	var lines []string
	for _, path := range public {
		p, err := packages.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range p.Scope().Names() {
			if object := p.Scope().Lookup(name); object.Exported() {
				for _, line := range describe(object) {
					lines = append(lines, strings.TrimPrefix(path, module)+": "+line)
				}
			}
		}
	}
	requireListed(t, "go.txt", lines)
}

// describe gives a line to everything about an object that a program can rely on.
func describe(object types.Object) []string {
	spell := func(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s = %s", object.Name(), spell(object.Type()), object.Val())}
	case *types.Var:
		return []string{"var " + object.Name() + " " + spell(object.Type())}
	case *types.Func:
		return []string{"func " + object.Name() + strings.TrimPrefix(spell(object.Type()), "func")}
	}
	head, receiver := "type "+spell(object.Type())+" ", types.Type(types.NewPointer(object.Type()))
	var lines []string
	switch underlying := object.Type().Underlying().(type) {
	case *types.Struct:
		lines = append(lines, head+"struct")
		if types.Comparable(underlying) {
			lines = append(lines, head+"is comparable")
		}
		for field := range underlying.Fields() {
			if field.Exported() {
				lines = append(lines, head+"field "+field.Name()+" "+spell(field.Type()))
			}
		}
	case *types.Interface:
		lines, receiver = append(lines, head+"interface"), object.Type()
		if !underlying.IsMethodSet() {
			lines = append(lines, head+spell(underlying))
		}
	default:
		lines = append(lines, head+spell(underlying))
	}
	for method := range types.NewMethodSet(receiver).Methods() {
		if method.Obj().Exported() {
			lines = append(lines, head+"method "+method.Obj().Name()+strings.TrimPrefix(spell(method.Type()), "func"))
		}
	}
	return lines
}
