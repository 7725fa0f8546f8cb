package x86

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The kernels' own tests run what the toolkit writes. These cover how it writes.

func TestSaveWritesAssemblyAndStubs(t *testing.T) {
	w := newAsm("demo", AVX2)
	w.Routine("fill", "func(j *job, n int)", "writes ones.")
	dst := w.Copy(Struct{Base: w.Arg("j"), Type: "job"}.Field("dst"))
	for range 2 { // Labels and constants may be asked for twice.
		w.Strips("n", w.Lanes, func(at Reg) { w.VMOVUPS(w.LoadVec(w.Constant(1)), Indexed(dst, at, 4)) })
	}
	w.Exit()
	stem := filepath.Join(t.TempDir(), "avx2")
	if err := w.save(stem); err != nil {
		t.Fatal(err)
	}
	for suffix, wants := range map[string][]string{
		"_amd64.s":        {`"go_asm.h"`, "TEXT ·fillAVX2(SB)", "job_dst+0(AX)", "+24(SB)/8, $0x0000000100000001"},
		"_stubs_amd64.go": {"package demo", "// fillAVX2 writes ones.", "//go:noescape\nfunc fillAVX2(j *job, n int)"},
	} {
		text, err := os.ReadFile(stem + suffix)
		if err != nil {
			t.Fatal(err)
		}
		for _, want := range wants {
			if n := strings.Count(string(text), want); n != 1 {
				t.Errorf("%q occurs %d times, want once, in:\n%s", want, n, text)
			}
		}
	}
}

func TestBadInstructionWritesNothing(t *testing.T) {
	w := newAsm("demo", AVX2)
	w.Routine("bad", "func()", "mixes two sizes.")
	w.VMOVUPS(w.VecOf(16), w.Vec())
	dir := t.TempDir()
	err := w.save(filepath.Join(dir, "avx2"))
	if files, _ := os.ReadDir(dir); err == nil || len(files) != 0 {
		t.Errorf("got error %v and %d files, want an error and none", err, len(files))
	}
}
