// Package files reads text, writes files so that a failure never leaves half of one, and names files in errors.
package files

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Named returns err with the path in front, once.
func Named(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok && pathError.Error() == err.Error() {
		err = pathError.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

// WriteBytes is Write for content that is already in memory.
func WriteBytes(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// Write fills a new file beside path and renames it into place. It keeps the
// permissions of a file that it replaces, follows a link to one, and refuses one
// that is read-only. A signal to stop removes the new file first.
func Write(path string, write func(io.Writer) error) error {
	return Named(path, replace(path, write))
}

func replace(path string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := os.Stat(path)
	if err == nil {
		if err := checkWritable(path, old.Mode()); err != nil {
			return err
		}
	}
	signals := holdSignals()
	defer signals.release()
	temporary := filepath.Join(filepath.Dir(path), ".opexplorer-"+rand.Text())
	f, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	discard := func() {
		_ = f.Close() // Windows removes no open file.
		_ = os.Remove(temporary)
	}
	defer discard()
	signals.onArrival(discard)
	buffered := bufio.NewWriter(f)
	steps := []func() error{func() error { return write(buffered) }, buffered.Flush, f.Sync, f.Close}
	if old != nil {
		steps = append(steps, func() error { return os.Chmod(temporary, old.Mode().Perm()) })
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	if err := os.Rename(temporary, path); err != nil {
		return err
	}
	// The new name outlasts a power cut only once the folder is synced, which not every system can do.
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
	return nil
}

// checkWritable applies a file's own permissions, which a rename would pass over.
func checkWritable(path string, mode fs.FileMode) error {
	switch {
	case !mode.IsRegular():
		return errors.New("exists and is not a regular file")
	case mode.Perm()&0o222 == 0: // The system would let root write to it.
		return errors.New("is read-only; make it writable, or choose another name")
	}
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return f.Close()
}
