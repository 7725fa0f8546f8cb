// Package x86 is the toolkit of the x86 generators. A generator writes its
// routines once, over a [Width], and gets a file of them for each width it names:
//
//	for w = range x86.Files("conv", x86.AVX2) {
//		w.Routine("clear", "func(dst *float32)", "zeroes one vector.")
//		w.VMOVUPS(w.Zero(w.Vec()), x86.At(w.Arg("dst"), 0))
//		w.Exit()
//	}
package x86

import (
	"go/types"
	"iter"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
)

// Asm writes the routines of one package at one width. Its methods in capitals are avo's instructions.
type Asm struct {
	*build.Context
	Width
	pkg    *types.Package
	labels int
	tables map[string]Mem
}

// Files yields an Asm for each width, and then saves what it holds in the kernel
// package pkg: for AVX2, as avx2_amd64.s and avx2_stubs_amd64.go. It exits on an error.
func Files(pkg string, widths ...Width) iter.Seq[*Asm] {
	return func(yield func(*Asm) bool) {
		for _, width := range widths {
			w := newAsm(pkg, width)
			if !yield(w) {
				return
			}
			if err := w.save(filepath.Join("..", "..", pkg, strings.ToLower(width.Name))); err != nil {
				log.Fatal(err)
			}
		}
	}
}

func newAsm(pkg string, width Width) *Asm {
	w := &Asm{Context: build.NewContext(), Width: width, pkg: types.NewPackage(pkg, pkg), tables: map[string]Mem{}}
	w.ConstraintExpr("!purego")
	return w
}

func (w *Asm) save(stem string) error {
	file, err := w.Result()
	if err != nil {
		return err
	}
	file.Includes = append(file.Includes, "go_asm.h")
	if err := pass.Compile.Execute(file); err != nil {
		return err
	}
	config := printer.Config{Name: "internal/kernel/gen/" + w.pkg.Name(), Pkg: w.pkg.Name()}
	formats := map[string]printer.Builder{"_amd64.s": printer.NewGoAsm, "_stubs_amd64.go": printer.NewStubs}
	for suffix, format := range formats {
		text, err := format(config).Print(file)
		if err != nil {
			return err
		}
		if err := os.WriteFile(stem+suffix, text, 0o644); err != nil {
			return err
		}
	}
	return nil
}

var pointee = regexp.MustCompile(`\*(\w+)`)

// Routine begins a function, whose name ends with the width's. doc continues a
// sentence that begins with that name. The signature may point to the package's structs: see [Struct].
func (w *Asm) Routine(name, signature, doc string) {
	for _, match := range pointee.FindAllStringSubmatch(signature, -1) {
		if types.Universe.Lookup(match[1]) == nil {
			opaque := types.NewNamed(types.NewTypeName(0, w.pkg, match[1], nil), types.NewStruct(nil, nil), nil)
			w.pkg.Scope().Insert(opaque.Obj())
		}
	}
	parsed, err := gotypes.ParseSignatureInPackage(w.pkg, signature)
	if err != nil {
		log.Fatalf("%s: %v", name, err)
	}
	w.Function(name + w.Name)
	w.Signature(parsed)
	w.Attributes(attr.NOSPLIT)
	w.Doc(name + w.Name + " " + doc)
	w.Pragma("noescape")
	// Go starts a routine on 32 bytes, so its loops would gain or lose a tenth by where it is linked.
	w.Instruction(&ir.Instruction{Opcode: "PCALIGN", Operands: []Op{operand.U8(64)}})
}

// Arg loads an argument into a new register.
func (w *Asm) Arg(name string) Reg { return w.Load(w.Param(name), w.GP64()) }

// Copy loads 64 bits into a new register.
func (w *Asm) Copy(from Op) Reg {
	r := w.GP64()
	w.MOVQ(from, r)
	return r
}

// Exit returns from a routine that has used vectors.
func (w *Asm) Exit() {
	w.VZEROUPPER()
	w.RET()
}
