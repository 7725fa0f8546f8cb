package modelfile

import (
	"io/fs"
	"os"
	"runtime/debug"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
)

// largeBytes is the size from which a decoded constant is worth releasing pages for.
const largeBytes = 1 << 16

// readMapped leaves the weights on disk. Once the file has been written over,
// its constants refuse to load.
func readMapped(f *os.File, info fs.FileInfo, options model.Options) (*graph.Graph, error) {
	content, release, err := contentOf(f, int(info.Size()))
	if err != nil {
		return nil, err
	}
	path := f.Name()
	g, err := ifUnchanged(path, info, func() (*graph.Graph, error) { return read(path, content, options) })
	if err != nil {
		return nil, err
	}
	release()
	g.GuardLoads(func(load func() (ops.AnyTensor, error)) (ops.AnyTensor, error) {
		t, err := ifUnchanged(path, info, load)
		if err == nil && limit.Bytes(t.Spec()) >= largeBytes {
			release()
		}
		return t, err
	})
	return g, nil
}

// ifUnchanged runs a function that reads a mapped file, and fails if the file
// has been written in place. Reading past its new end is a fault in memory,
// which would otherwise end the process.
func ifUnchanged[T any](path string, opened fs.FileInfo, use func() (T, error)) (result T, err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		panicked := recover()
		_, fault := panicked.(interface{ Addr() uintptr })
		now, missing := os.Stat(path)
		if fault || missing == nil && os.SameFile(opened, now) && model.Changed(opened, now) {
			err = model.ErrChanged
		} else if panicked != nil {
			panic(panicked)
		}
	}()
	return use()
}
