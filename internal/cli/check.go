package cli

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/progress"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/internal/format/onnx"
	"github.com/opexplorer/opexplorer/internal/judge/conformance"
)

func init() { commands = append(commands, checkCommand) }

type tally struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
}

func checkCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check PATH...",
		Short: "Hold ref and fast to the outputs in case files and ONNX tests",
		Example: examples(
			"opexplorer check api/v1/conv2d.json api/v1/matmul.json",
			"opexplorer check my-cases/ onnx/backend/test/data/node/",
		),
		Args: cobra.MinimumNArgs(1),
		Run: func(cmd *cobra.Command, paths []string) {
			var t tally
			for _, path := range paths {
				a.checkPath(cmd.Context(), path, &t)
			}
			if a.json {
				a.printJSON(t)
			} else {
				a.printf("%d passed, %d failed, %d skipped", t.Passed, t.Failed, t.Skipped)
			}
		},
	}
	a.jsonFlag(cmd)
	return cmd
}

// checkPath checks a file, or all case files and ONNX test folders below a folder.
func (a *app) checkPath(ctx context.Context, root string, t *tally) {
	paths, folders := []string{root}, []string(nil)
	if info, err := os.Stat(root); err == nil && info.IsDir() {
		if paths, folders, err = findCases(root); err != nil {
			a.refuse(err)
		}
	}
	for entry := range a.readCases(paths) {
		a.remark(entry.Remarks...)
		a.checkEntry(ctx, entry, t)
	}
	for _, folder := range folders {
		for _, test := range onnx.ReadTests(folder, a.limits) {
			a.checkTest(ctx, test, t)
		}
	}
}

// findCases returns the case files and the ONNX test folders below root.
func findCases(root string) (paths, folders []string, err error) {
	// The trailing separator makes the walk enter a root that is a link.
	err = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && onnx.IsTestFolder(path):
			folders = append(folders, path)
			return fs.SkipDir
		case !entry.IsDir() && casefile.IsCaseFile(path):
			paths = append(paths, path)
		}
		return err
	})
	if err == nil && len(paths)+len(folders) == 0 {
		err = fmt.Errorf("%s: holds no .json or .jsonl file, and no ONNX test folder", root)
	}
	return paths, folders, err
}

func (a *app) checkEntry(ctx context.Context, entry casefile.Entry, t *tally) {
	progress.Report(ctx, "checking cases", t.Passed+t.Failed+t.Skipped, 0)
	if entry.Err == nil && entry.Case.Expect != nil {
		entry.Err = files.Named(entry.Label(), catalog.CheckMemory(entry.Case, conformance.CellBytes))
	}
	switch {
	case entry.Err != nil:
		t.Failed++
		a.refuse(entry.Err)
	case entry.Case.Expect == nil:
		t.Skipped++
		a.notef("skip %s: it has no expect", entry.Label())
	default:
		a.count(t, entry.Label(), conformance.Case(progress.Mute(ctx), entry.Case, a.fast))
	}
}

// checkTest checks one data set of an ONNX test folder.
func (a *app) checkTest(ctx context.Context, test onnx.Test, t *tally) {
	progress.Report(ctx, "checking cases", t.Passed+t.Failed+t.Skipped, 0)
	if test.Skip != "" {
		t.Skipped++
		a.notef("skip %s: %s", test.Where, test.Skip)
		return
	}
	var wrong error
	if test.Err == nil {
		wrong, test.Err = conformance.ONNX(progress.Mute(ctx), test, a.fast, a.limits)
		test.Err = files.Named(test.Where, test.Err)
	}
	if test.Err != nil {
		t.Failed++
		a.refuse(test.Err)
		return
	}
	a.count(t, test.Where, wrong)
}

// count enters a check that has run, and what it found wrong.
func (a *app) count(t *tally, label string, wrong error) {
	if wrong == nil {
		t.Passed++
		return
	}
	t.Failed++
	a.mismatch()
	a.notef("FAIL %s: %v", label, wrong)
}
