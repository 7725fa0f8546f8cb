//go:build unix

package files

import (
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func oldFile(t *testing.T, mode os.FileMode) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "y.npy")
	if err := os.WriteFile(path, []byte("old"), mode); err != nil {
		t.Fatal(err)
	}
	return path
}

func holdsOnly(t *testing.T, path, want string) {
	t.Helper()
	content, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if string(content) != want || len(entries) != 1 {
		t.Errorf("the file holds %q, want %q; its folder holds %v", content, want, entries)
	}
}

func TestOnlyAWritableFileIsReplaced(t *testing.T) {
	path := oldFile(t, 0o444)
	if err := WriteBytes(path, []byte("new")); err == nil || !strings.Contains(err.Error(), "y.npy: is read-only") {
		t.Errorf("got %v", err)
	}
	holdsOnly(t, path, "old")

	path = oldFile(t, 0o600)
	if err := WriteBytes(path, []byte("new")); err != nil {
		t.Error(err)
	}
	holdsOnly(t, path, "new")
}

// The test runs itself as a child, which is signalled halfway through a write.
func TestASignalLeavesNoTemporaryFile(t *testing.T) {
	if path := os.Getenv("FILE_TO_WRITE"); path != "" {
		number, _ := strconv.Atoi(os.Getenv("SIGNAL_TO_SEND"))
		t.Fatal(Write(path, func(w io.Writer) error {
			_, _ = w.Write(make([]byte, 1<<16))
			_ = syscall.Kill(os.Getpid(), syscall.Signal(number))
			time.Sleep(10 * time.Second)
			return nil
		}))
	}
	for _, s := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		if signal.Ignored(s) {
			continue // The child would inherit that.
		}
		path := oldFile(t, 0o644)
		child := exec.Command(os.Args[0], "-test.run", t.Name())
		child.Env = append(os.Environ(), "FILE_TO_WRITE="+path, "SIGNAL_TO_SEND="+strconv.Itoa(int(s)))
		if err := child.Start(); err != nil {
			t.Skip("the test cannot run itself, as under an emulator:", err)
		}
		_ = child.Wait()
		if child.ProcessState.Sys().(syscall.WaitStatus).Signal() != s {
			t.Errorf("after %v the child ended with %v", s, child.ProcessState)
		}
		holdsOnly(t, path, "old")
	}
}
