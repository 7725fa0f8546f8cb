package casefile

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/jsonobject"
	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/ops"
)

// Entry is one case of a file, or why it could not be read.
type Entry struct {
	Case  ops.Case
	Where string // the file, and the line if it has several cases
	Err   error  // names Where
	// Remarks say what was left out of the case's tensors, or could be read another way. They name Where.
	Remarks []string
}

// Label names the entry for people.
func (e Entry) Label() string {
	if e.Case.Name == "" {
		return e.Where
	}
	return e.Where + " (" + e.Case.Name + ")"
}

// IsCaseFile reports whether a path has the extension of a case file.
func IsCaseFile(path string) bool {
	extension := files.Extension(path)
	return extension == ".json" || extension == ".jsonl"
}

// ReadFile yields the cases of a file.
func ReadFile(path string, limits limit.Limits) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		f, err := os.Open(path)
		if err != nil {
			yield(Entry{Where: path, Err: files.Named(path, err)})
			return
		}
		defer f.Close()
		Decoder{Dir: filepath.Dir(path), Limits: limits}.Read(f, path)(yield)
	}
}

// Read yields each line's case as soon as the line has come, and goes on after
// a bad one. A single case may be spread over all the lines if the name ends in
// .json, or if its first line is a lone brace.
func (d Decoder) Read(r io.Reader, name string) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		lines := bufio.NewScanner(files.Text(r))
		lines.Split(textLines)
		lines.Buffer(nil, d.Limits.MaxText())
		whole, count := strings.EqualFold(filepath.Ext(name), ".json"), 0
		for number := 1; lines.Scan(); number++ {
			text, where := bytes.TrimSpace(lines.Bytes()), fmt.Sprintf("%s:%d", name, number)
			if len(text) == 0 {
				continue
			}
			count++
			if count == 1 && (string(text) == "{" || whole && !json.Valid(jsonobject.QuoteBareFloats(text))) {
				for text, where = bytes.Clone(text), name; lines.Scan(); {
					text = append(append(text, '\n'), lines.Bytes()...)
				}
			}
			if !yield(d.entry(text, where)) {
				return
			}
		}
		err := lines.Err()
		if err == nil && count == 0 {
			err = errors.New("holds no case")
		}
		if err != nil {
			yield(Entry{Where: name, Err: files.Named(name, err)})
		}
	}
}

func (d Decoder) entry(text []byte, where string) Entry {
	entry := Entry{Where: where}
	d.remark = func(remark string) { entry.Remarks = append(entry.Remarks, where+": "+remark) }
	entry.Case, entry.Err = d.Case(text)
	entry.Err = files.Named(entry.Label(), entry.Err)
	return entry
}

// textLines splits lines, and stops early at a NUL, which no text holds.
func textLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if len(data) > 0 && data[0] == 0 {
		return 0, nil, errors.New("is not text; a case file is JSON")
	}
	return bufio.ScanLines(data, atEOF)
}

// WriteFile saves one case.
func WriteFile(path string, c ops.Case) error {
	return files.WriteBytes(path, append(Encode(c), '\n'))
}
