package app

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
	"github.com/opexplorer/opexplorer/internal/teach/pose"
	"github.com/opexplorer/opexplorer/internal/teach/views"
)

func (u user) control(letter rune) user {
	u.settle(tea.KeyPressMsg{Code: letter, Mod: tea.ModCtrl})
	return u
}

func (u user) seesNo(texts ...string) user {
	u.t.Helper()
	screen := u.draw().String()
	for _, text := range texts {
		if strings.Contains(screen, text) {
			u.t.Errorf("%q is on the screen:\n%s", text, screen)
		}
	}
	return u
}

// givesAway reports whether a screen holds an answer. A small number may
// stand in an input by chance, so it counts only as a result, a size or under the cursor.
func givesAway(screen, answer string) bool {
	answer = regexp.QuoteMeta(strings.ReplaceAll(answer, "x", "×"))
	return regexp.MustCompile(`(= |→ |is |▸ *|output |Yes, )` + answer + `($|[^\w×])`).MatchString(screen)
}

// picture returns the lines of a step's grids.
func (u user) picture() []string {
	lines, p := strings.Split(u.draw().String(), "\n"), u.course.stage.plan
	return lines[min(p.window.Min.Y+p.picture.Min.Y, p.window.Max.Y):p.window.Max.Y]
}

// movedDigit returns the line of a question's picture in which a digit stands that the answer has elsewhere.
func movedDigit(question, answer []string) (line string, moved bool) {
	if len(question) != len(answer) {
		return "", true
	}
	for y, line := range question {
		after := []rune(answer[y])
		for x, r := range []rune(line) {
			isTitle := strings.Contains(line, "layer") || strings.Contains(line, "output")
			if r >= '0' && r <= '9' && !isTitle && (x >= len(after) || after[x] != r) {
				return line, true
			}
		}
	}
	return "", false
}

func TestEveryLessonHidesItsAnswersUntilTheyAreGiven(t *testing.T) {
	course, err := lesson.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	jargon := []string{
		"1x1x", "[0,0", "float32", "fast = ref", "Depthwise 3", "2^31", "Not all of this fits", "more lines",
	}
	for _, size := range []tea.WindowSizeMsg{{Width: 80, Height: 24}, {Width: 200, Height: 60}} {
		u := sit(t, Config{Learn: true})
		u.settle(size)
		for _, l := range course {
			u.types("enter")
			for _, step := range l.Steps {
				u.sees(step.Title, step.Say[:20]).seesNo(jargon...)
				if q := step.Question; q != nil {
					// No key may lift the veil.
					before := u.types("tab right s w E space u").picture()
					if givesAway(strings.Join(before, "\n"), q.Answer()) || !u.asking() {
						t.Errorf("%s shows %s too early:\n%s", step.Title, q.Answer(), u.draw())
					}
					wrong := strings.Repeat("77777x", strings.Count(q.Answer(), "x")) + "77777"
					u.types(wrong+" enter").sees("✗ Not 77777", q.Ask[:20]).seesNo(jargon...)
					if !slices.Equal(u.picture(), before) {
						t.Errorf("%s moves at a wrong answer:\n%s", step.Title, u.draw())
					}
					u.types(q.Answer() + " enter").sees("✓ Yes, ").seesNo(jargon...)
					if line, moved := movedDigit(before, u.picture()); moved {
						t.Errorf("%s moves %q:\n%s\n%s", step.Title, line, strings.Join(before, "\n"), u.draw())
					}
				}
				u.types("enter")
			}
			u.sees(l.Title+": ", "right.").seesNo("skipped")
		}
	}
}

func TestAStudentSkipsGoesBackAndLeaves(t *testing.T) {
	u := sit(t, Config{}).types("L").sees("Receptive fields").types("down enter").sees("Stride and dilation, 1 of 4")
	u.types("s").sees("stride 3").types("u").sees("stride 2").types("u").sees("Nothing to undo")
	u.types("enter").sees("2 of 4", "stride 2").types("enter many enter").sees(`"many" cannot be read`)
	u.control('n').sees("3 of 4").control('b').sees("2 of 4").control('a').sees("The answer is 3×3")
	u.types("S").sees("Before your change the answer was 3×3", "output 6×6")
	u.types("esc").sees("at step 2 of 4").types("enter").sees("The answer is 3×3")
	u.control('n').control('n').control('n').sees("0 right, 1 shown, 2 skipped").seesNo("✓")
	u.types("enter enter").sees("2 of 4").seesNo("The answer is")
	u.types("esc esc").sees("[Conv]").seesNo("back to the lesson")
}

func TestAStepOpensInTheExplorerAndComesBack(t *testing.T) {
	u := asked(t, "op: conv2d|input: [1 2; 3 4]|kernel: [5]|predict: value")
	u.types("E").sees("would show the answer").types("5 enter right").sees("2·5 = 10")
	u.types("E").sees("[Conv]", "y[0,0,0,1]", "E back to the lesson").types("s E").sees("✓ Yes, 5", "2·5 = 10")
}

func TestALessonAsksBeforeItReplacesAnEditedStack(t *testing.T) {
	u := asked(t, "stack: 9x9 conv5").types("E").sees("[Field]").types("n E E").sees("Replace it?")
	u.types("n").sees("1 of 1").types("q").sees("Field are not saved").types("n E y").sees("[Field]", "conv5")
}

func TestAStudentEditsAndPaints(t *testing.T) {
	u := asked(t, "op: conv2d|input: [1 2; 3 4]|kernel: [5]|select: 1,0")
	u.types("e").sees("follows from others").types("tab e").sees("input at row 1, column 0")
	u.types("7 enter").sees("7·5 = 35").types("e seven enter").sees("not a number", "7·5 = 35")

	u = asked(t, "op: mask_propagate|mask: [0 0 0 0; 0 0 0 0; 0 0 0 0; 0 0 0 0]|window: 3|padding: same|select: 1,1")
	u.types("down down right right x")
	for cell, mask := 0, u.course.stage.step.Case.Inputs[0]; cell < 16; cell++ {
		if painted := mask.Float(cell) != 0; painted != (cell == 15) {
			t.Errorf("row %d, column %d is painted: %v", cell/4, cell%4, painted)
		}
	}
	// The Mask view paints the same cell.
	u.types("E x")
	if mask := u.tab.scene.Case.Inputs[0]; mask.Float(15) != 0 || mask.Float(10) != 0 {
		t.Errorf("x has not switched the cell under the cursor off:\n%s", u.draw())
	}
}

func TestDigitsReachEveryLesson(t *testing.T) {
	u := sit(t, Config{Learn: true})
	for _, p := range u.lessons() {
		u.sees(p.Title)
	}
	u.types("10").sees("▸10 ").types("3").sees("▸ 3 ").types("1").sees("▸ 1 ").types("up down 2").sees("▸ 2 ")
}

// Check promises what the screen then does.
func TestAQuestionFitsJustIfItPassesTheCheck(t *testing.T) {
	long := "|ask: " + strings.Repeat("How much is it? ", 20)
	for _, step := range []string{
		"op: conv2d|input: 1x3x5x5|kernel: 2x3x3x3|bias: 2|padding: 1|predict: value",
		"op: conv2d|input: 1x7x5x5|kernel: 1x7x3x3|predict: value",
		"op: conv2d|input: 1x7x5x5|kernel: 1x7x3x3|predict: value" + long,
		"op: conv2d|input: 1x16x5x5|kernel: 1x16x3x3|predict: value",
		"op: conv2d|input: 20x20|kernel: 12x12|predict: value",
		"op: conv2d|input: 20x20|kernel: 15x15|predict: value",
		"op: conv2d|input: 1x2x4x4|kernel: 2x2x3x3|view: matrix|predict: value",
		"op: conv2d|input: 5x5|kernel: 3x3|view: sparse|predict: value",
		"op: conv2d|input: 1x2x3x3|kernel: 2x2x2x2|view: channels|predict: value",
		"op: matmul|a: 2x60|b: 60x2|predict: value",
		"op: resize|input: [[1, 5, 9]]|size: 7|interpolation: linear|predict: value",
		"stack: resnet18|predict: parameters",
	} {
		u := asked(t, step)
		err, screen := pose.Check(t.Context(), u.course.stage.step), u.draw().String()
		if fits := !strings.Contains(screen, "Not all of this fits"); fits != (err == nil) {
			t.Errorf("%s: error %v, for\n%s", step, err, screen)
		}
		if picture := strings.Join(u.picture(), "\n"); err == nil && strings.ContainsAny(picture, "←↑↔") {
			t.Errorf("%s is cropped:\n%s", step, screen)
		}
		for side := range 8 {
			u.Snapshot(36+6*side, 10+2*side)
		}
	}
}

// Every operator in every view, and stacks in every mode, take any key at any size.
func TestRandomKeysInLessons(t *testing.T) {
	text := "version: 1\ntitle: T\n"
	for _, view := range []string{"field", "uses", "overlap", "padding", "mask"} {
		text += "step: S\nsay: S\nstack: 40x9x2 conv3 s2 same, relu, pool2, gap\npredict: parameters\nview: " + view + "\n"
	}
	l, err := lesson.Parse("l.txt", []byte(text), limit.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	for i, o := range catalog.All() {
		step := lesson.Step{Title: o.Name, Say: "S", Case: o.Example(), Settings: param.Names(o.Draft().Settings())}
		if turned, err := catalog.Turned(step.Case, "", limit.Limits{}); err == nil && i%3 == 0 {
			step.Case = turned
		}
		subject, err := explain.Open(step.Case, explain.Terminal)
		if err != nil {
			t.Fatal(err)
		}
		for _, step.View = range views.Names(subject) {
			l.Steps = append(l.Steps, step)
		}
	}
	scripts := strings.Fields("left right up down down tab tab shift+tab home end pgdown pgup space ] [ J K u x x " +
		"s S p p d m n N t y c f g a i o r")
	scripts = append(scripts, "tab e", "E E", "? esc")
	r := rand.New(rand.NewPCG(1, 2))
	u := sit(t, Config{Learn: true, Lesson: l, Limits: smallLimits})
	p := u.course.current
	for at, step := range l.Steps {
		u.showStep(p, at)
		u.settle(tea.WindowSizeMsg{Width: 40 + r.IntN(90), Height: 12 + r.IntN(30)})
		u.control('a')
		for range 6 {
			u.types(scripts[r.IntN(len(scripts))])
			if u.prompt != nil {
				u.types("7 enter")
			}
			u.settle(tea.MouseClickMsg{X: r.IntN(u.width), Y: r.IntN(u.height), Button: tea.MouseLeft})
		}
		if s := u.course.stage; s.err != nil || s.busy {
			t.Errorf("%s as %s: error %v, busy %v", step.Title, step.View, s.err, s.busy)
		}
	}
}
