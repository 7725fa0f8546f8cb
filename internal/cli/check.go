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
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/verify"
	"github.com/opexplorer/opexplorer/ops"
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

// checkedCellBytes holds ref's cell and the expected one, with their bounds.
const checkedCellBytes = 160

func (a *app) checkEntry(ctx context.Context, entry casefile.Entry, t *tally) {
	progress.Report(ctx, "checking cases", t.Passed+t.Failed+t.Skipped, 0)
	if entry.Err == nil && entry.Case.Expect != nil {
		entry.Err = files.Named(entry.Label(), catalog.CheckMemory(entry.Case, checkedCellBytes))
	}
	switch {
	case entry.Err != nil:
		t.Failed++
		a.refuse(entry.Err)
	case entry.Case.Expect == nil:
		t.Skipped++
		a.notef("skip %s: it has no expect", entry.Label())
	default:
		a.count(t, entry.Label(), a.checkCase(progress.Mute(ctx), entry.Case))
	}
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

func (a *app) checkCase(ctx context.Context, c ops.Case) error {
	reference, err := compare.Expect(ctx, c.Op, c.Inputs...)
	if err != nil {
		return err
	}
	if !compare.SameKind(reference.Spec, c.Expect.Spec()) {
		return fmt.Errorf("the output is %v, but expect is %v", reference.Spec, c.Expect.Spec())
	}
	want := reference.Stored(c.Expect)
	if report := want.Compare(reference.Tensor(), compare.Tolerance{}); !report.OK() {
		return fmt.Errorf("ref: %v", report)
	}
	// The doubled bound excuses a few stray cells, but no errors that rounding never makes.
	report, err := reference.Judge(ctx, c, c.Expect, compare.Tolerance{})
	if err != nil {
		return err
	}
	if report.Subtle || report.Pattern != "" {
		return fmt.Errorf("expect, against ref: %v", report)
	}
	return a.checkFast(c, want)
}

func (a *app) checkFast(c ops.Case, want *compare.Expected) error {
	plan, output, err := verify.RunFast(c, a.fast)
	if err != nil {
		return err
	}
	if report := want.Compare(output, compare.Tolerance{Winograd: plan.Winograd()}); !report.OK() {
		return fmt.Errorf("fast: %v", report)
	}
	return nil
}
