package app

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/internal/format/modelfile"
	"github.com/opexplorer/opexplorer/internal/format/tensorio"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/teach/preset"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui/internal/network"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
)

// askOpen asks for a case file, or for a tensor for the focused grid. It offers
// the last answer again, so that a slip is easy to mend.
func (m *Model) askOpen() {
	t, label, hint := m.tab, "open a case, a stack or a model", ".json, .jsonl, .onnx, .tflite, or vgg16"
	var target tensorio.Hint
	if t.scene != nil {
		target.Name, _ = t.caseView.Target()
		target.Layout = t.scene.Layout
		label, hint = "open a case, or the "+target.Name, "a file, 8x8, sobel_x or [[1,2],[3,4]]"
	}
	m.askPath(label, m.lastOpened, hint, func(text string) {
		m.lastOpened = strings.ReplaceAll(text, "\n", lineBreak)
		m.load(t, expandHome(text), target)
	})
}

// load reads cases, a stack or a model, or else the tensor that a hint names, if it names one.
func (m *Model) load(t *tab, source string, target tensorio.Hint) {
	m.edited, m.notice = true, notice{text: "Reading…"}
	limits := m.config.Limits
	m.spawn(func() event {
		cases, remarks, problem := readCases(source, limits)
		if len(cases) > 0 {
			return func() { m.openCases(cases, remarks, problem) }
		}
		isJSON := casefile.IsCaseFile(source)
		if isJSON || target.Name == "" || modelfile.Is(source) {
			n, err := readNetwork(source, limits)
			switch {
			case err == nil:
				return func() { m.openNetwork(n) }
			case !isJSON || t == m.fieldTab && errors.Is(err, fs.ErrNotExist):
				return func() { m.Refuse(err.Error()) }
			case t == m.fieldTab:
				problem = fmt.Errorf("as a stack, %w; as a case, %w", err, problem)
			}
		}
		// A .json file may hold a tensor as well as a case.
		if target.Name != "" && !strings.EqualFold(filepath.Ext(source), ".jsonl") {
			var remark string
			target.Remark = func(r string) { remark = r }
			tensor, err := tensorio.LoadUnfilled(source, target, limits)
			_, missing := os.Stat(source)
			switch {
			case err == nil:
				typed := missing != nil && strings.ContainsAny(source, "[,; \n") && !strings.Contains(source, ".npz:")
				return func() { m.enqueue(t, change{edit: scene.Put(target.Name, tensor, remark), enters: typed}) }
			case !isJSON || errors.Is(missing, fs.ErrNotExist):
				problem = err
			default:
				problem = fmt.Errorf("as a case, %w; as a tensor, %w", problem, err)
			}
		}
		return func() { m.Refuse(problem.Error()) }
	})
}

// readCases returns the good cases of a file, the remarks on them, and what is wrong with the first bad one.
func readCases(path string, limits limit.Limits) (cases []ops.Case, remarks []string, problem error) {
	if !casefile.IsCaseFile(path) {
		return nil, nil, fmt.Errorf("%s: the name of a case file ends in .json or .jsonl", path)
	}
	for entry := range casefile.ReadFile(path, limits) {
		problem = cmp.Or(problem, entry.Err)
		if entry.Err == nil {
			cases, remarks = append(cases, entry.Case), append(remarks, entry.Remarks...)
		}
	}
	if cases == nil && problem == nil {
		problem = fmt.Errorf("%s holds no case", path)
	}
	return cases, remarks, problem
}

// openCases makes some cases the ones to step through, and shows the first.
func (m *Model) openCases(cases []ops.Case, remarks []string, skipped error) {
	m.config.Cases, m.caseIndex, m.notice = cases, 0, notice{}
	n := notice{text: words.Plain(cases[0].Note)}
	const mostRemarks = 4
	if more := len(remarks) - mostRemarks; more > 0 {
		remarks = append(remarks[:mostRemarks:mostRemarks], "And "+words.Plural(more, "more remark"))
	}
	if skipped != nil {
		opened := fmt.Sprintf("Opened %s, but not %v", words.Plural(len(cases), "case"), skipped)
		remarks = append([]string{opened}, remarks...)
	}
	if len(remarks) > 0 {
		n = notice{words.Plain(strings.Join(remarks, ". ")), caution}
	}
	m.open(cases[0], m.config.Fast, n)
}

// paste gives pasted text to whatever has the keyboard.
func (m *Model) paste(text string) {
	m.notice = notice{}
	switch t := m.tab; {
	case m.question == nil && !m.course.hasScreen() && field.IsPrintout(text):
		m.openPrintout(text)
	case m.typing() != nil && len(text) > maxPrompt:
		m.prompt, m.palette = nil, nil
		m.Refuse("a line takes " + words.Count(maxPrompt) + " characters; paste a larger matrix straight into its grid")
	case m.typing() != nil:
		m.typing().edit(tea.PasteMsg{Content: strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", lineBreak)})
	case m.question != nil || m.help != nil || m.viewHidden() || t.scene == nil:
	case t.settings.focused:
		m.Apply(scene.Set(t.settings.params[t.settings.chosen].Name, strings.TrimSpace(text)))
	default:
		name, index := t.caseView.Target()
		m.playing = false
		m.Enter(scene.Paste(name, index, text))
	}
}

// openPreset opens a preset, from which @ goes on to the others in turn.
func (m *Model) openPreset(index int) {
	names := preset.Names()
	m.nextPreset = (index + 1) % len(names)
	c, err := preset.Case(names[index])
	if err != nil {
		m.Refuse(err.Error())
		return
	}
	text := fmt.Sprintf("Preset %d of %d (@ next): %s", index+1, len(names), c.Note)
	m.open(c, m.config.Fast, notice{text: text})
}

func (m *Model) openPrintout(text string) {
	// A size that has been typed in a prompt goes before it.
	if m.typing() != nil && field.IsSize(m.typing().Value()) {
		text = m.typing().Value() + "\n" + text
	}
	m.prompt, m.palette, m.notice = nil, nil, notice{text: "Reading…"}
	m.spawn(func() event {
		n, err := network.Parse(text)
		if err != nil {
			return func() { m.Refuse(err.Error()) }
		}
		return func() { m.openNetwork(n) }
	})
}

func (m *Model) openNetwork(n *network.Network) {
	m.prompt, m.notice = nil, notice{}
	m.openTab(m.fieldTab)
	m.field.Open(n)
}

// readNetwork reads a file, or else takes source for a preset or a stack on one line.
func readNetwork(source string, limits limit.Limits) (*network.Network, error) {
	if field.IsPath(source) {
		return network.Read(source, nil, limits)
	}
	return network.Parse(source)
}
